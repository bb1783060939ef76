//! A job's probes within one TaskManager.
//!
//! Task threads call the methods in this file, a batch at a time. One other thread calls those in
//! `publish`, and does the I/O that they ask for. Locks are taken in this order: `publisher`, the
//! list of probes, one probe, `history`.

mod count;
mod history;
mod outbox;
mod probe;
mod publish;
mod watch;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) use count::Count;
use history::{History, Use};
pub use outbox::Delivery;
use probe::{Allowance, Probe};
use publish::Publisher;

use crate::batch::{Arrays, Batch, Label, Reason};
use crate::channel::{ProbeId, ProbeState, Progress};
use crate::error::{Error, Result};
use crate::graph::{Graph, OperatorId, Timekeeping};
use crate::plan::{Plan, Retention};
use crate::time::{END_OF_TIME, Span};

/// Names a probe within its worker.
pub type Handle = u64;

pub struct Worker {
    graph: Graph,
    retention: Retention,
    publisher: Mutex<Publisher>,
    probes: Mutex<Probes>,
    history: Mutex<History>,
}

#[derive(Default)]
struct Probes {
    open: BTreeMap<Handle, Arc<Mutex<Probe>>>,
    opened: Handle,
    /// Evaluated from each probe's first tuple.
    startup: Option<Arc<publish::Translation>>,
}

/// The subtask attempt that a probe belongs to.
#[derive(Debug, Clone, Copy)]
pub struct Attempt {
    pub subtask: u32,
    pub parallelism: u32,
    pub number: u32,
    pub restored_from: Option<u64>,
    pub started_at: i64,
}

/// After a panic the bridge retires the whole worker, so a poisoned lock needs no handling here.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Worker {
    /// `name` tells its files from those of other workers.
    pub fn new(plan: &Plan, name: &str) -> Result<Worker> {
        let graph = Graph::new(plan.graph.clone())?;
        let publisher = Publisher::new(plan, &graph, name)?;
        Ok(Worker {
            probes: Mutex::new(Probes { startup: publisher.startup(), ..Probes::default() }),
            publisher: Mutex::new(publisher),
            history: Mutex::new(History::new(plan.retention.memory_bytes)),
            retention: plan.retention,
            graph,
        })
    }

    /// `side` counts the operator's inputs from 0.
    pub fn open_probe(
        &self,
        operator: OperatorId,
        side: usize,
        attempt: Attempt,
    ) -> Result<Handle> {
        let input =
            self.graph.operators().get(operator).and_then(|operator| operator.inputs.get(side));
        let input = *input.ok_or_else(|| Error::internal("a probe is not in the job's graph"))?;
        let Attempt { subtask, parallelism, number, restored_from, started_at } = attempt;
        let state = ProbeState {
            id: ProbeId { input, subtask, started_at, attempt: number },
            parallelism,
            restored_from,
            progress: Progress { epoch: restored_from.unwrap_or(0), ..Progress::default() },
            watermark_moved_at: started_at,
            evicted: None,
            lost: vec![],
            ended: false,
            recorded: 0,
            refuted: vec![],
        };
        let mut probe = Probe {
            state,
            batches_sealed: 0,
            history_files: 0,
            sample: None,
            allowance: Allowance::new(),
            watches: BTreeMap::new(),
        };
        let mut probes = lock(&self.probes);
        if let Some(startup) = &probes.startup {
            probe.watches.insert(startup.id.clone(), startup.watch(input, None));
        }
        probes.opened += 1;
        let handle = probes.opened;
        probes.open.insert(handle, Arc::new(Mutex::new(probe)));
        Ok(handle)
    }

    /// Does nothing once the probe has ended: a task may run on while its JVM shuts down.
    fn with_probe(&self, handle: Handle, act: impl FnOnce(&mut Probe) -> Result<()>) -> Result<()> {
        let Some(probe) = lock(&self.probes).open.get(&handle).cloned() else { return Ok(()) };
        let mut probe = lock(&probe);
        if probe.state.ended { Ok(()) } else { act(&mut probe) }
    }

    /// Evaluates every active expectation on a sealed batch, and keeps it as history.
    pub fn push(
        &self,
        handle: Handle,
        reason: Reason,
        reached: u32,
        rows: usize,
        arrays: &mut dyn Arrays,
    ) -> Result<()> {
        self.with_probe(handle, |probe| {
            let label = Label {
                reason,
                epoch: probe.state.progress.epoch,
                sequence: probe.batches_sealed,
                reached,
            };

            let schema = &self.graph.recorded_schema(probe.state.id.input, reason);
            let batch = Arc::new(Batch::import(schema, label, rows, arrays)?);
            if matches!(reason, Reason::Taken | Reason::Given) {
                probe.check_mappings(&self.graph, &batch);
                return Ok(());
            }
            probe.batches_sealed += 1;
            probe.state.recorded += rows as u64;
            for watch in probe.watches.values_mut().filter(|watch| watch.search.concerns(&batch)) {
                let evaluate = || watch.search.matches(&batch);
                let evaluated = if self.retention.block {
                    Some(evaluate())
                } else {
                    probe.allowance.spend(evaluate)
                };
                let Some(evaluated) = evaluated else {
                    watch.defer(&batch);
                    continue;
                };
                let Some(matches) = evaluated else { continue };
                let Some(kept) = watch.count.add(&watch.search, &batch, &matches)? else {
                    continue;
                };
                let mut history = lock(&self.history);
                if self.retention.block || history.has_room(Use::Outgoing, kept.bytes()) {
                    history.reserve(Use::Outgoing, kept.bytes());
                    watch.unsent.push(kept);
                } else {
                    watch.dropped += kept.rows() as u64;
                }
            }
            lock(&self.history).append(handle, batch);
            Ok(())
        })
    }

    /// Whether enough tuples are waiting that the channel's thread should not sleep on.
    pub fn has_much_to_send(&self) -> bool {
        !lock(&self.history).has_room(Use::Outgoing, self.retention.memory_bytes / 32 * 7)
    }

    /// Whether tasks should wait for the channel before they go on.
    pub fn is_congested(&self) -> bool {
        self.retention.block && !lock(&self.history).has_room(Use::Outgoing, 0)
    }

    /// Says that everything before `progress` has been pushed.
    pub fn advance(&self, handle: Handle, mut progress: Progress, now: i64) -> Result<()> {
        let has_ended = progress.watermark == Some(END_OF_TIME);
        // The adapter stamps tuples as they are recorded under the same conditions.
        let has_event_time = match self.graph.timekeeping() {
            Timekeeping::Event => true,
            Timekeeping::Arrival => false,
            Timekeeping::Either => {
                progress.newest.is_some() || progress.watermark.is_some() && !has_ended
            }
        };
        if !has_event_time {
            progress.watermark.take_if(|_| !has_ended);
            (progress.newest, progress.lead, progress.clock) = (None, 0, Some(now));
        }
        self.with_probe(handle, |probe| {
            if progress.watermark != probe.state.progress.watermark {
                probe.state.watermark_moved_at = now;
            }
            probe.state.progress = progress;
            probe.watches.values_mut().for_each(|watch| watch.advance(progress));
            // Until a tuple has come, there is no telling that it will have no timestamp.
            let clock = progress.clock.filter(|_| probe.state.recorded > 0);
            if let (Some(kept), Some(watermark)) =
                (self.retention.history_millis, progress.watermark.or(clock))
                && !has_ended
            {
                lock(&self.history).set_horizon(handle, watermark.saturating_sub(kept));
            }
            Ok(())
        })
    }

    /// Says that tuples in `span` may have been pruned without being recorded.
    pub fn lose(&self, handle: Handle, span: Span) -> Result<()> {
        self.with_probe(handle, |probe| {
            probe.lose(span);
            Ok(())
        })
    }

    /// Has the probe's history written to the channel.
    pub fn end_probe(&self, handle: Handle) -> Result<()> {
        self.with_probe(handle, |probe| {
            probe.state.ended = true;
            Ok(())
        })
    }

    /// Charges a join's bookkeeping to the memory cap, unless it has had its share.
    pub fn reserve(&self, bytes: usize) -> bool {
        let mut history = lock(&self.history);
        let granted = history.has_room(Use::JoinBookkeeping, bytes);
        if granted {
            history.reserve(Use::JoinBookkeeping, bytes);
        }
        granted
    }

    pub fn release(&self, bytes: usize) {
        lock(&self.history).release(Use::JoinBookkeeping, bytes);
    }

    /// Bytes charged to the memory cap.
    #[cfg(test)]
    pub(crate) fn memory_used(&self) -> usize {
        lock(&self.history).used()
    }
}
