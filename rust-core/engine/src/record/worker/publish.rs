//! The worker's dealings with the channel: deciding which files to write. A report always follows
//! the tuples that it counts.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use arrow_buffer::Buffer;

use super::archiver::Archiver;
use super::history::Use;
use super::outbox::{Delivery, Outbox, Series};
use super::pace::Pace;
use super::probe::Probe;
use super::requests::{ActiveRequest, CompiledRequest};
use super::upkeep::Upkeep;
use super::{Handle, Worker, lock};
use crate::error::Result;
use crate::model::graph::{Graph, OperatorId};
use crate::model::plan::Plan;
use crate::model::request::is_startup;
use crate::record::archive::Share;
use crate::record::channel::{
    Deployment, Failure, ProbeReport, ProbeState, Report, Status, Vitals, layout,
};
use crate::version::{FORMAT_VERSION, to_json};

/// While nothing changes and nothing is asked, a status is only a sign of life.
const IDLE_STATUS_PERIOD_MILLIS: i64 = 2500;
/// A report that has not changed is written again after this many statuses, in case it was deleted.
const STATUSES_PER_REPORT: i64 = 12;
/// A folder that is being deleted may lose its first files again after they were put back.
const SECOND_REPAIR_MILLIS: i64 = 2000;
/// A topic or a bucket may delete files as they age, and tell nobody.
const HEADING_MILLIS: i64 = 600_000;
const STATUSES_PER_HEADING: i64 = 60;
const MAX_DEPLOYMENTS: usize = 256;
/// Reports of mere progress are spaced out, more so the more requests there are.
const REPORT_PERIOD_MILLIS: i64 = 200;
const REPORT_MILLIS_PER_REQUEST: i64 = 20;
pub(super) const FILE_BYTES: usize = 4 << 20;

pub(super) type OpenProbes = [(Handle, Arc<Mutex<Probe>>)];

pub(super) struct Publisher {
    /// The files that say what the run is.
    heading: [(String, Buffer); 3],
    pub(super) has_been_deleted: bool,
    repaired_at: Option<i64>,
    headed_at: Option<i64>,
    pub(super) requests: BTreeMap<Arc<str>, ActiveRequest>,
    pub(super) outbox: Outbox,
    pub(super) archiver: Archiver,
    pub(super) upkeep: Upkeep,
    deployments: Vec<Deployment>,
    pub(super) failures: Vec<Failure>,
    pub(super) pace: Pace,
    status: Series,
    /// `None` when one is due at once.
    pub(super) status_at: Option<i64>,
    is_status_outdated: bool,
    pub(super) stepped_at: i64,
    /// The newest probe that a status has named.
    announced: Handle,
    /// By operator and subtask.
    vitals: BTreeMap<(OperatorId, u32), Vitals>,
}

impl Publisher {
    pub(super) fn new(plan: &Plan, graph: &Graph) -> Result<Publisher> {
        let heading = [
            (layout::GRAPH.into(), plan.graph.to_bytes()?.into()),
            (layout::RUN.into(), to_json(&plan.info)?.into()),
            (format!("{}/{}", layout::ACTIVE, layout::PRESENT), Buffer::default()),
        ];
        let mut requests = BTreeMap::new();
        for startup in plan.info.startups() {
            let compiled = Some(CompiledRequest::new(&startup.id, startup, graph, usize::MAX)?);
            requests.insert(
                startup.id.as_str().into(),
                ActiveRequest { compiled, ..ActiveRequest::default() },
            );
        }
        let mut publisher = Publisher {
            heading,
            has_been_deleted: false,
            repaired_at: None,
            headed_at: None,
            requests,
            outbox: Outbox::new(&plan.info.run),
            archiver: Archiver::new(),
            upkeep: Upkeep::new(plan.retention.limits),
            deployments: vec![],
            failures: vec![],
            pace: Pace::default(),
            status: Series::default(),
            status_at: None,
            is_status_outdated: false,
            stepped_at: 0,
            announced: 0,
            vitals: BTreeMap::new(),
        };
        publisher.write_heading();
        Ok(publisher)
    }

    fn write_heading(&mut self) {
        for (path, content) in &self.heading {
            self.outbox.write(path, vec![content.clone()], 0);
        }
    }

    /// Puts back what a reader needs, if the run's folder has been deleted.
    fn repair(&mut self, now: i64) {
        let is_due = match self.repaired_at {
            Some(at) => (now - at).abs() >= SECOND_REPAIR_MILLIS,
            None => {
                let period = HEADING_MILLIS.max(self.pace.status_period * STATUSES_PER_HEADING);
                self.has_been_deleted || (now - *self.headed_at.get_or_insert(now)).abs() >= period
            }
        };
        if is_due {
            self.repaired_at = self.has_been_deleted.then_some(now);
            self.headed_at = Some(now);
            self.write_heading();
            self.status_at = None;
            self.requests.values_mut().for_each(|active| active.published.clear());
        }
    }

    fn is_status_due(&self, now: i64) -> bool {
        let least = if self.is_status_outdated { 0 } else { IDLE_STATUS_PERIOD_MILLIS };
        self.status_at.is_none_or(|at| (now - at).abs() >= self.pace.status_period.max(least))
    }

    fn note_deployment(&mut self, new: Deployment) {
        let is_known = |known: &Deployment| {
            known.restored_from == new.restored_from
                && known.includes(new.id, new.attempt, new.started_at)
        };
        if !self.deployments.iter().any(is_known) {
            self.deployments.drain(..self.deployments.len().saturating_sub(MAX_DEPLOYMENTS));
            self.deployments.push(new);
            self.status_at = None;
        }
    }

    pub(super) fn startups(&self) -> Vec<Arc<CompiledRequest>> {
        let startups = self.requests.iter().filter(|(id, _)| is_startup(id));
        startups.filter_map(|(_, active)| active.compiled.clone()).collect()
    }
}

impl Worker {
    pub(super) fn open_probes(&self) -> Vec<(Handle, Arc<Mutex<Probe>>)> {
        lock(&self.probes).open.iter().map(|(handle, probe)| (*handle, probe.clone())).collect()
    }

    /// Takes the vitals that have changed; the others of running subtasks have been found the same.
    /// `is_urgent` has them written at the next step, as for a new question or a subtask's last word.
    pub fn note_vitals(&self, changed: Vec<Vitals>, is_urgent: bool, now: i64) {
        let publisher = &mut *lock(&self.publisher);
        publisher.is_status_outdated |= !changed.is_empty();
        for mut vitals in changed {
            let id = (vitals.operator, vitals.subtask);
            vitals.deployment.take().into_iter().for_each(|new| publisher.note_deployment(new));
            let before = publisher.vitals.get(&id);
            vitals.follow(before, now);
            if before.is_none_or(|before| vitals.replaces(before)) {
                publisher.vitals.insert(id, vitals);
            }
        }
        for same in publisher.vitals.values_mut().filter(|it| !it.ended && it.sampled_at != now) {
            same.follow(Some(&same.clone()), now);
        }
        publisher.status_at.take_if(|_| is_urgent);
    }

    /// Does a bounded amount of work and fills the outbox, which must have been emptied since the
    /// last step. Returns whether more work is waiting.
    pub fn step(&self, poll_millis: i64, now: i64) -> Result<bool> {
        let publisher = &mut *lock(&self.publisher);
        publisher.repair(now);
        publisher.stepped_at = now;
        for (id, active) in &mut publisher.requests {
            if active.compiled.take_if(|t| now >= t.expiry).is_some() {
                self.withdraw(id);
            }
        }
        let is_asked = publisher.requests.values().any(|each| each.compiled.is_some());
        self.is_asked.store(is_asked, Ordering::Relaxed);
        if is_asked {
            publisher.pace.wake();
        }
        publisher.pace.update(poll_millis, now);
        let has_news = self.has_news.swap(false, Ordering::SeqCst);
        publisher.is_status_outdated |= has_news || is_asked;
        if !has_news && !publisher.is_status_due(now) {
            return Ok(false);
        }

        let probes = self.open_probes();
        self.announce(publisher, &probes, now)?;
        self.scan(&probes)?;
        let (mut finished, mut busy) = (vec![], false);
        for (handle, shared) in &probes {
            let mut probe = lock(shared);
            self.start_matchings(publisher, *handle, &mut probe)?;
            busy |= self.shed_backlogs(*handle, &mut probe);
            if probe.has_backlog() {
                self.note_news();
            } else if probe.state.ended {
                finished.push((*handle, shared.clone()));
            }
        }
        // Reports go first, so that no reader finds an archive ahead of a worker's last report.
        let leaving = if self.retention.archive { &probes } else { &finished };
        let is_segment_due = self.is_segment_due(publisher, leaving, now);
        self.report(publisher, &probes, is_segment_due || !finished.is_empty(), now)?;
        if is_segment_due {
            self.write_segment(publisher, leaving, now)?;
            (publisher.status_at, busy) = (None, true);
        }
        busy |= !self.write_ends(publisher, &finished, now)?;
        if busy {
            self.note_news();
        }
        Ok(busy)
    }

    fn announce(&self, publisher: &mut Publisher, probes: &OpenProbes, now: i64) -> Result<()> {
        let newest = probes.last().map_or(0, |(handle, _)| *handle);
        if newest <= publisher.announced && !publisher.is_status_due(now) {
            return Ok(());
        }
        if newest > publisher.announced {
            self.wants_roll_call.store(true, Ordering::SeqCst);
        }
        publisher.is_status_outdated = false;
        (publisher.announced, publisher.status_at) = (newest.max(publisher.announced), Some(now));
        // Only an end record may say that a probe has ended: its history comes first.
        let states = probes.iter().map(|(handle, probe)| {
            let (state, history) = (&mut lock(probe).state, lock(&self.history));
            if let Some(archived) = state.archived.as_mut().filter(|_| history.bytes(*handle) == 0)
            {
                archived.progress = state.progress;
            }
            state.evicted_links = history.evicted_links(*handle);
            ProbeState { evicted: history.evicted(*handle), ended: false, ..state.clone() }
        });
        let probes = states.collect();
        let status = Status {
            version: FORMAT_VERSION,
            written_at: now,
            probes,
            history: lock(&self.history).size(),
            operators: publisher.vitals.values().cloned().collect(),
            deployments: publisher.deployments.clone(),
            failures: publisher.failures.clone(),
            period: publisher.pace.status_period,
            doze: publisher.pace.doze,
            answers: publisher.upkeep.answers.clone(),
        };
        publisher.outbox.replace(layout::STATUS, &self.name, &mut publisher.status, &status)
    }

    /// Holding the probe's lock splits past from present between two batches.
    fn start_matchings(
        &self,
        publisher: &Publisher,
        handle: Handle,
        probe: &mut Probe,
    ) -> Result<()> {
        let mut history = lock(&self.history);
        if !probe.has_backlog() {
            // A later run may start from any savepoint, so an archive keeps all epochs apart.
            let settled = probe.state.archived.as_ref().map_or(probe.state.progress.settled, |_| 0);
            history.tidy(handle, settled)?;
        }
        probe.state.evicted_links = history.evicted_links(handle);
        for compiled in publisher.requests.values().filter_map(|active| active.compiled.as_ref()) {
            probe.matchings.entry(compiled.id.clone()).or_insert_with(|| {
                self.wants_roll_call.store(true, Ordering::SeqCst);
                let mut matching = compiled.matching(&probe.state, history.evicted(handle));
                history.blocks(handle).for_each(|block| matching.defer(block));
                matching
            });
        }
        Ok(())
    }

    fn report(
        &self,
        publisher: &mut Publisher,
        probes: &OpenProbes,
        urgent: bool,
        now: i64,
    ) -> Result<()> {
        let Publisher { requests, outbox, pace, upkeep, .. } = publisher;
        let mut sent = vec![];
        let period = REPORT_PERIOD_MILLIS.max(REPORT_MILLIS_PER_REQUEST * requests.len() as i64);
        let caught_up =
            |reports: &[ProbeReport]| reports.iter().filter(|report| report.caught_up).count();
        for (id, active) in requests.iter_mut().filter(|(_, active)| active.compiled.is_some()) {
            let mut reports = active.retired.clone();
            for (_, probe) in probes {
                let has_room = upkeep.has_room_for_answer(id);
                if let Some((report, bytes)) = self.send_tuples(outbox, id, probe, has_room)? {
                    reports.push(report);
                    sent.extend((bytes > 0).then(|| (id.clone(), bytes as u64)));
                }
            }
            let waited = (now - active.published_at).abs();
            // Any other request is deleted along with its reports.
            let is_old = is_startup(id) && waited >= pace.status_period * STATUSES_PER_REPORT;
            let due =
                urgent || caught_up(&reports) != caught_up(&active.published) || waited >= period;
            if is_old || due && reports != active.published {
                (active.published, active.published_at) = (reports.clone(), now);
                let report = Report {
                    version: FORMAT_VERSION,
                    written_at: now,
                    refused: None,
                    probes: reports,
                };
                outbox.replace(&layout::reports(id), &self.name, &mut active.series, &report)?;
            } else if !due && reports != active.published {
                self.note_news();
            }
        }
        for (id, bytes) in sent {
            upkeep.note_answered(&id, bytes, |id| requests.contains_key(id), now);
        }
        Ok(())
    }

    /// Queues a probe's unsent tuples, or drops them if the answer has no room. Returns the report
    /// that goes with them, and the size of their file.
    fn send_tuples(
        &self,
        outbox: &mut Outbox,
        id: &str,
        probe: &Mutex<Probe>,
        has_room: bool,
    ) -> Result<Option<(ProbeReport, usize)>> {
        let mut locked = lock(probe);
        let Probe { state, matchings, figures, .. } = &mut *locked;
        let Some(matching) = matchings.get_mut(id) else { return Ok(None) };
        let reserved = matching.unsent_bytes();
        let mut blocks: Vec<_> =
            matching.scanned.drain(..).chain(matching.unsent.drain(..)).collect();
        if !has_room {
            let dropped: u64 = blocks.drain(..).map(|block| block.rows as u64).sum();
            matching.dropped += dropped;
            figures.dropped += dropped;
            lock(&self.history).release(Use::Outgoing, reserved);
        }
        let number = matching.tuple_files;
        matching.tuple_files += u64::from(!blocks.is_empty());
        matching.count.settle(state.progress.settled);
        let report = matching.report(state);
        drop(locked);
        if blocks.is_empty() {
            return Ok(Some((report, 0)));
        }
        let share = Share { probe: report.state.id, earlier: [None; 2], blocks };
        Ok(Some((report, outbox.write_tuples(&layout::tuples(id), number, share, reserved)?)))
    }

    /// How long to wait between two looks for questions, or 0 to look before every step.
    pub fn doze_millis(&self) -> i64 {
        lock(&self.publisher).pace.doze
    }

    /// Whether the probe's end record has yet to reach the outbox.
    pub fn is_open(&self, handle: Handle) -> bool {
        lock(&self.probes).open.contains_key(&handle)
    }

    /// Stays the same until it has been [`delivered`](Self::delivered), so a failed write is retried.
    pub fn next_delivery(&self) -> Option<Arc<Delivery>> {
        lock(&self.publisher).outbox.queue.front().cloned()
    }

    /// Notes that the next delivery has been made.
    pub fn delivered(&self) {
        if let Some(delivery) = lock(&self.publisher).outbox.queue.pop_front() {
            lock(&self.history).release(Use::Outgoing, delivery.reserved);
        }
    }
}
