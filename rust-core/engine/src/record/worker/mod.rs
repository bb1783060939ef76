//! A job's probes within one TaskManager.
//!
//! Task threads call the methods in this file, a batch at a time. One other thread calls those in
//! the others, and does the I/O that they ask for. Locks are taken in this order: `sweeper`, `publisher`, the
//! list of probes, one probe, `history`, `allowance`.

mod allowance;
mod archiver;
mod at_once;
mod awaited;
mod census;
mod count;
mod ends;
mod failures;
mod history;
mod matching;
mod outbox;
mod pace;
mod probe;
mod publish;
mod readings;
mod requests;
mod scan;
#[cfg(test)]
mod tests;
mod upkeep;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use allowance::SharedAllowance;
use awaited::AwaitedTuples;
pub(crate) use count::Count;
use history::{History, Use};
pub use outbox::Delivery;
use probe::{Allowance, Probe};
use publish::Publisher;
pub use readings::{Gap, Readings};

use crate::error::{Error, Result};
use crate::lang::batch::{Arrays, Batch, Class, Label, Reason};
use crate::lang::time::END_OF_TIME;
use crate::model::graph::{Graph, OperatorId, Timekeeping};
use crate::model::plan::{Plan, Retention};
use crate::record::archive::Sweeper;
use crate::record::channel::{Archived, ProbeId, ProbeState, Progress};

/// Names a probe within its worker.
pub type Handle = u64;

/// A run's probes in one JVM, with their history and the requests that they evaluate.
pub struct Worker {
    name: String,
    graph: Graph,
    is_paused: AtomicBool,
    is_asked: AtomicBool,
    /// Whether tasks are to be asked how far they have come, even those that are idle.
    wants_roll_call: AtomicBool,
    /// Whether a probe or the set of requests has changed since the last step.
    has_news: AtomicBool,
    allowance: SharedAllowance,
    retention: Retention,
    redacts: bool,
    sweeper: Mutex<Sweeper>,
    publisher: Mutex<Publisher>,
    probes: Mutex<Probes>,
    history: Mutex<History>,
}

#[derive(Default)]
struct Probes {
    open: BTreeMap<Handle, Arc<Mutex<Probe>>>,
    opened: Handle,
    /// Evaluated from each probe's first tuple.
    startups: Vec<Arc<requests::CompiledRequest>>,
}

/// The subtask attempt that a probe belongs to.
#[derive(Debug, Clone, Copy)]
pub struct Attempt {
    /// The subtask, counted from 0.
    pub subtask: u32,
    /// How many its operator has.
    pub parallelism: u32,
    /// Flink's number for the attempt.
    pub number: u32,
    /// The checkpoint that it was restored from.
    pub restored_from: Option<u64>,
    /// What it has in common with the tasks that Flink started along with it.
    pub deployment: u64,
    /// The wall clock when it started.
    pub started_at: i64,
}

/// A probe's metrics.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Figures {
    /// The tuples that it has recorded.
    pub intercepted: u64,
    /// Matches, over all the requests that there have been.
    pub explained: u64,
    /// Of those, the ones that were not sent because the channel was slow or full.
    pub dropped: u64,
    /// The memory that its history takes.
    pub history_bytes: u64,
}

/// After a panic the bridge retires the whole worker, so a poisoned lock needs no handling here.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Worker {
    /// `name` tells its files from those of other workers.
    pub fn new(plan: &Plan, name: &str) -> Result<Worker> {
        let graph = Graph::new(plan.graph.clone())?;
        let publisher = Publisher::new(plan, &graph)?;
        Ok(Worker {
            probes: Mutex::new(Probes { startups: publisher.startups(), ..Probes::default() }),
            sweeper: Mutex::new(Sweeper::new(plan.info.clone(), plan.retention.limits)),
            publisher: Mutex::new(publisher),
            history: Mutex::new(History::new(plan.retention.memory_bytes)),
            retention: plan.retention,
            redacts: plan.redacts,
            name: name.into(),
            is_paused: AtomicBool::new(false),
            is_asked: AtomicBool::new(false),
            wants_roll_call: AtomicBool::new(false),
            has_news: AtomicBool::new(false),
            allowance: SharedAllowance::new(Instant::now()),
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
        let input = self.graph.probe_at(operator, side).ok_or_else(|| {
            Error::internal("the operator input to watch is not in the job's graph")
        })?;
        let Attempt { subtask, parallelism, number, restored_from, deployment, started_at } =
            attempt;
        let state = ProbeState {
            id: ProbeId { input, subtask, started_at, attempt: number },
            parallelism,
            restored_from,
            deployment,
            progress: Progress { epoch: restored_from.unwrap_or(0), ..Progress::default() },
            watermark_moved_at: started_at,
            evicted: None,
            evicted_links: None,
            lost: vec![],
            skipped: vec![],
            paused: false,
            archived: self.retention.archive.then(|| Archived::nothing(&self.name)),
            ended: false,
            recorded: 0,
            refuted: vec![],
            learnt: vec![],
            keys: Default::default(),
            awaited: None,
        };
        let mut probe = Probe {
            state,
            batches_sealed: 0,
            schemas: BTreeMap::new(),
            sample: None,
            learner: Default::default(),
            awaited: AwaitedTuples::default(),
            figures: Figures::default(),
            allowance: Allowance::new(),
            matchings: BTreeMap::new(),
        };
        let mut probes = lock(&self.probes);
        for startup in &probes.startups {
            probe.matchings.insert(startup.id.clone(), startup.matching(&probe.state, None));
        }
        probes.opened += 1;
        let handle = probes.opened;
        probes.open.insert(handle, Arc::new(Mutex::new(probe)));
        self.note_news();
        Ok(handle)
    }

    /// Does nothing once the probe has ended: a task may run on while its JVM shuts down.
    fn with_probe(&self, handle: Handle, act: impl FnOnce(&mut Probe) -> Result<()>) -> Result<()> {
        let Some(probe) = lock(&self.probes).open.get(&handle).cloned() else { return Ok(()) };
        let mut probe = lock(&probe);
        if probe.state.ended {
            return Ok(());
        }
        self.note_news();
        act(&mut probe)
    }

    /// Whoever changes a probe calls this with its lock held, so that the next step sees the change.
    fn note_news(&self) {
        self.has_news.store(true, Ordering::SeqCst);
    }

    /// Evaluates every active request on a sealed batch, and keeps it as history.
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

            let schema = probe.schemas.entry((reason, label.output()));
            let schema =
                schema.or_insert_with(|| self.graph.recorded_schema(probe.state.id.input, label));
            let batch = Arc::new(Batch::import(schema, label, rows, arrays)?);
            if reason.class() == Class::Sample {
                probe.check_mappings(&self.graph, &batch);
                return Ok(());
            }
            if reason.class() == Class::Holding {
                probe.awaited.update(&batch);
                return Ok(());
            }
            if matches!(reason, Reason::Held | Reason::Unanswered) {
                return self.note_held(probe, &batch);
            }
            if reason == Reason::Result {
                probe.note_keys(&self.graph, &batch);
            }
            probe.batches_sealed += 1;
            if reason.class() != Class::Detail {
                probe.state.recorded += batch.rows() as u64;
            }
            let block = Arc::new(batch.pack());
            self.evaluate_at_once(probe, &batch, &block)?;
            lock(&self.history).append(handle, block);
            Ok(())
        })
    }

    /// Whether enough tuples are waiting that the channel's thread should not sleep on.
    pub fn has_much_to_send(&self) -> bool {
        let history = lock(&self.history);
        !history.has_room(Use::Outgoing, self.retention.memory_bytes / 32 * 7)
            || self.retention.archive && history.held() >= self.segment_bytes()
    }

    /// Whether tasks should wait for the channel before they go on.
    pub fn is_congested(&self) -> bool {
        let history = lock(&self.history);
        self.retention.block
            && (self.does_archive_lag(&history) || !history.has_room(Use::Outgoing, 0))
    }

    /// True well before the cap, at which tuples would be evicted unarchived.
    fn does_archive_lag(&self, history: &History) -> bool {
        self.retention.archive && history.held() > self.retention.memory_bytes / 2
    }

    /// Whether any request is being evaluated.
    pub fn is_asked(&self) -> bool {
        self.is_asked.load(Ordering::Relaxed)
    }

    /// Whether every probe should now [advance](Self::advance), as a request has come or gone,
    /// or recording has been paused or resumed. It says so once.
    pub fn take_roll_call(&self) -> bool {
        self.wants_roll_call.swap(false, Ordering::SeqCst)
    }

    /// How long it takes to earn what requests have cost since the last call.
    pub fn take_debt(&self) -> Duration {
        self.allowance.take_debt()
    }

    /// Tells the same for all that the workers in this JVM still owe.
    pub fn note_debt(&self, all: Duration) {
        self.allowance.note_debt(all, Instant::now());
    }

    /// Whether tasks are to leave tuples unrecorded. The probe is taken to do as this says.
    pub fn is_paused(&self, handle: Handle) -> Result<bool> {
        let is_paused = self.is_paused.load(Ordering::Relaxed);
        self.with_probe(handle, |probe| {
            probe.state.paused = is_paused;
            if is_paused {
                probe.awaited.forget();
            }
            Ok(())
        })?;
        Ok(is_paused)
    }

    /// `None` once it has gone.
    pub fn figures(&self, handle: Handle) -> Option<Figures> {
        let probe = lock(&self.probes).open.get(&handle).cloned()?;
        let probe = lock(&probe);
        let history_bytes = lock(&self.history).bytes(handle) as u64;
        Some(Figures { intercepted: probe.state.recorded, history_bytes, ..probe.figures })
    }

    /// The name of the input that an open probe is at.
    pub fn input_name(&self, handle: Handle) -> Option<&str> {
        let probe = lock(&self.probes).open.get(&handle).cloned()?;
        let input = lock(&probe).state.id.input;
        Some(&self.graph.inputs()[input].name)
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
            (progress.newest, progress.clock) = (None, Some(now));
        }
        self.with_probe(handle, |probe| {
            if progress.watermark != probe.state.progress.watermark {
                probe.state.watermark_moved_at = now;
            }
            probe.state.progress = progress;
            probe.state.awaited = probe.awaited.overdue(now);
            probe.matchings.values_mut().for_each(|matching| matching.advance(progress));
            // Until a tuple has come, there is no telling that it will have no timestamp.
            let clock = progress.clock.filter(|_| probe.state.recorded > 0);
            if let (Some(kept), Some(watermark)) =
                (self.retention.history_millis, progress.watermark.or(clock))
                && !has_ended
                && !self.retention.archive
            {
                lock(&self.history).set_horizon(handle, watermark.saturating_sub(kept));
            }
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

    /// Gives back memory that was reserved for bookkeeping.
    pub fn release(&self, bytes: usize) {
        lock(&self.history).release(Use::JoinBookkeeping, bytes);
    }

    /// Charges the adapter's heap arrays to the memory cap, if there is room. `held` is what that
    /// batch has already, or 0 if it cannot do without more.
    pub fn reserve_batch(&self, bytes: usize, held: usize) -> bool {
        lock(&self.history).reserve_batch(bytes, held)
    }

    /// Gives back memory that was reserved for an open batch.
    pub fn release_batch(&self, bytes: usize) {
        lock(&self.history).release_batch(bytes);
    }

    /// Bytes charged to the memory cap.
    #[cfg(test)]
    pub(crate) fn memory_used(&self) -> usize {
        lock(&self.history).used()
    }
}
