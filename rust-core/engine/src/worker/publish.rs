//! The worker's dealings with the channel: taking up expectations, scanning history for them, and
//! deciding which files to write. A report always follows the tuples that it counts.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::history::Use;
use super::outbox::{Delivery, Outbox, Series, by_file};
use super::probe::Probe;
use super::watch::Watch;
use super::{Handle, Worker, lock};
use crate::channel::{
    EndRecord, Expectation, FORMAT_VERSION, MAX_ACTIVE, ProbeReport, ProbeState, Report,
    STARTUP_ID, Status, Vitals, layout, parse, to_json,
};
use crate::error::{Error, Result};

use crate::graph::{Graph, InputId, OperatorId};
use crate::plan::Plan;
use crate::question::Question;
use crate::search::Search;
use crate::time::Span;

const STATUS_PERIOD_MILLIS: i64 = 1000;
/// Reports of mere progress are spaced out, more so the more expectations there are.
const REPORT_PERIOD_MILLIS: i64 = 200;
const REPORT_MILLIS_PER_EXPECTATION: i64 = 20;
/// How long one probe's backlog may keep the channel's thread from everything else.
const SCAN_SLICE: Duration = Duration::from_millis(50);
const FILE_BYTES: usize = 4 << 20;

type OpenProbes = [(Handle, Arc<Mutex<Probe>>)];

/// An expectation, translated once for all probes.
pub(super) struct Translation {
    pub(super) id: Arc<str>,
    searches: Vec<Arc<Search>>,
    limit: Option<u64>,
    expires_at: Option<i64>,
}

impl Translation {
    fn new(id: &str, expectation: &Expectation, graph: &Graph) -> Result<Arc<Translation>> {
        let translated = Question::restore(graph, expectation)?.translate(graph);
        let searches = translated
            .iter()
            .enumerate()
            .map(|(input, translated)| Arc::new(Search::new(graph, input, translated)));
        let Expectation { limit, expires_at, .. } = *expectation;
        Ok(Arc::new(Translation { id: id.into(), searches: searches.collect(), limit, expires_at }))
    }

    pub(super) fn watch(&self, input: InputId, evicted: Option<Span>) -> Watch {
        Watch::new(self.searches[input].clone(), self.limit, evicted)
    }
}

#[derive(Default)]
struct Standing {
    /// `None` once it was refused or has expired; it is remembered so as not to be read again.
    translation: Option<Arc<Translation>>,
    /// The last word of probes that have ended and gone.
    retired: Vec<ProbeReport>,
    published: Vec<ProbeReport>,
    published_at: i64,
    series: Series,
}

pub(super) struct Publisher {
    name: String,
    expectations: BTreeMap<Arc<str>, Standing>,
    outbox: Outbox,
    status: Series,
    /// `None` when one is due at once.
    status_at: Option<i64>,
    /// The newest probe that a status has named.
    announced: Handle,
    /// By operator and subtask.
    vitals: BTreeMap<(OperatorId, u32), Vitals>,
}

impl Publisher {
    pub(super) fn new(plan: &Plan, graph: &Graph, name: &str) -> Result<Publisher> {
        let mut outbox = Outbox::default();
        outbox.write(layout::GRAPH.into(), vec![plan.graph.to_bytes()?.into()], 0);
        outbox.write(layout::RUN.into(), vec![to_json(&plan.info)?.into()], 0);
        let mut expectations = BTreeMap::new();
        if let Some(startup) = &plan.info.startup {
            let translation = Some(Translation::new(STARTUP_ID, startup, graph)?);
            expectations.insert(STARTUP_ID.into(), Standing { translation, ..Standing::default() });
        }
        Ok(Publisher {
            name: name.into(),
            expectations,
            outbox,
            status: Series::default(),
            status_at: None,
            announced: 0,
            vitals: BTreeMap::new(),
        })
    }

    pub(super) fn startup(&self) -> Option<Arc<Translation>> {
        self.expectations.get(STARTUP_ID)?.translation.clone()
    }
}

impl Worker {
    fn open_probes(&self) -> Vec<(Handle, Arc<Mutex<Probe>>)> {
        lock(&self.probes).open.iter().map(|(handle, probe)| (*handle, probe.clone())).collect()
    }

    /// Given the names in [`layout::ACTIVE`], withdraws the expectations that have gone, and
    /// returns the names of those to read and [`offer`](Self::offer).
    pub fn reconcile<'a>(&self, names: &[&'a str]) -> Vec<&'a str> {
        let mut publisher = lock(&self.publisher);
        publisher.expectations.retain(|id, _| {
            let stays = match &**id {
                STARTUP_ID => !names.contains(&layout::STARTUP_WITHDRAWN),
                id => names.iter().any(|name| layout::expectation_id(name) == Some(id)),
            };
            if !stays {
                self.withdraw(id);
            }
            stays
        });
        let is_new = |id: &str| id != STARTUP_ID && !publisher.expectations.contains_key(id);
        names
            .iter()
            .copied()
            .filter(|name| layout::expectation_id(name).is_some_and(is_new))
            .collect()
    }

    fn withdraw(&self, id: &str) {
        if id == STARTUP_ID {
            lock(&self.probes).startup = None;
        }
        for (_, probe) in self.open_probes() {
            if let Some(watch) = lock(&probe).watches.remove(id) {
                lock(&self.history)
                    .release(Use::Outgoing, watch.unsent.iter().map(|batch| batch.bytes()).sum());
            }
        }
    }

    /// Takes up an expectation, or reports why not.
    pub fn offer(&self, name: &str, content: &[u8], now: i64) -> Result<()> {
        let Some(id) = layout::expectation_id(name) else { return Ok(()) };
        let publisher = &mut *lock(&self.publisher);
        let active = publisher
            .expectations
            .values()
            .filter(|standing| standing.translation.is_some())
            .count();
        let translation = match active < MAX_ACTIVE {
            true => parse(content)
                .and_then(|expectation| Translation::new(id, &expectation, &self.graph)),
            false => Err(Error::input(format!("it already evaluates {MAX_ACTIVE} expectations"))),
        };
        let standing = publisher.expectations.entry(id.into()).or_default();
        match translation {
            Ok(translation) => standing.translation = Some(translation),
            Err(error) => {
                log::warn!("Erebus refused the expectation {id}: {error}");
                let refused = Some(error.message().into());
                let report =
                    Report { version: FORMAT_VERSION, written_at: now, refused, probes: vec![] };
                publisher.outbox.replace(
                    &layout::reports(id),
                    &publisher.name,
                    &mut standing.series,
                    &report,
                )?;
            }
        }
        Ok(())
    }

    /// `is_urgent` has them written at the next step, as for a new question or a subtask's last word.
    pub fn note_vitals(&self, all: Vec<Vitals>, is_urgent: bool, now: i64) {
        let publisher = &mut *lock(&self.publisher);
        for mut vitals in all {
            let id = (vitals.operator, vitals.subtask);
            vitals.follow(publisher.vitals.get(&id), now);
            publisher.vitals.insert(id, vitals);
        }
        publisher.status_at.take_if(|_| is_urgent);
    }

    /// Does a bounded amount of work and fills the outbox, which must have been emptied since the
    /// last step. Returns whether more work is waiting.
    pub fn step(&self, now: i64) -> Result<bool> {
        let publisher = &mut *lock(&self.publisher);
        let probes = self.open_probes();
        for (id, standing) in &mut publisher.expectations {
            if standing.translation.take_if(|t| t.expires_at.is_some_and(|at| now >= at)).is_some()
            {
                self.withdraw(id);
            }
        }
        self.announce(publisher, &probes, now)?;
        let mut finished = vec![];
        let mut busy = false;
        for (handle, probe) in &probes {
            self.scan(probe)?;
            self.start_watches(publisher, *handle, &mut lock(probe))?;
            let probe = lock(probe);
            busy |= probe.has_backlog();
            if probe.state.ended && !probe.has_backlog() {
                finished.push(*handle);
            }
        }
        self.report(publisher, &probes, !finished.is_empty(), now)?;
        for (handle, probe) in probes.iter().filter(|(handle, _)| finished.contains(handle)) {
            if !self.flush(publisher, *handle, probe, now)? {
                return Ok(true);
            }
        }
        Ok(busy)
    }

    fn announce(&self, publisher: &mut Publisher, probes: &OpenProbes, now: i64) -> Result<()> {
        let newest = probes.last().map_or(0, |(handle, _)| *handle);
        let is_fresh =
            publisher.status_at.is_some_and(|at| (now - at).abs() < STATUS_PERIOD_MILLIS);
        if newest <= publisher.announced && is_fresh {
            return Ok(());
        }
        (publisher.announced, publisher.status_at) = (newest.max(publisher.announced), Some(now));
        // Only an end record may say that a probe has ended: its history comes first.
        let states = probes.iter().map(|(handle, probe)| {
            let state = lock(probe).state.clone();
            ProbeState { evicted: lock(&self.history).evicted(*handle), ended: false, ..state }
        });
        let probes = states.collect();
        let status = Status {
            version: FORMAT_VERSION,
            written_at: now,
            probes,
            history: lock(&self.history).size(),
            operators: publisher.vitals.values().cloned().collect(),
        };
        publisher.outbox.replace(layout::STATUS, &publisher.name, &mut publisher.status, &status)
    }

    /// Holding the probe's lock splits past from present between two batches.
    fn start_watches(
        &self,
        publisher: &Publisher,
        handle: Handle,
        probe: &mut Probe,
    ) -> Result<()> {
        // Part of its history has left already; the command reads it all from the channel instead.
        if probe.history_files > 0 {
            return Ok(());
        }
        let mut history = lock(&self.history);
        if !probe.has_backlog() {
            history.tidy(handle, probe.state.progress.settled)?;
        }
        for translation in
            publisher.expectations.values().filter_map(|standing| standing.translation.as_ref())
        {
            probe.watches.entry(translation.id.clone()).or_insert_with(|| {
                let mut watch = translation.watch(probe.state.id.input, history.evicted(handle));
                history.batches(handle).for_each(|batch| watch.defer(batch));
                watch
            });
        }
        Ok(())
    }

    /// Works off the backlog with the probe unlocked, a batch per expectation in turn.
    fn scan(&self, probe: &Mutex<Probe>) -> Result<()> {
        let (start, mut found_bytes) = (Instant::now(), 0);
        let mut waiting: Vec<Arc<str>> = lock(probe).watches.keys().cloned().collect();
        while !waiting.is_empty()
            && found_bytes < FILE_BYTES.min(self.retention.memory_bytes / 8)
            && start.elapsed() < SCAN_SLICE
        {
            for id in std::mem::take(&mut waiting) {
                let next = lock(probe)
                    .watches
                    .get_mut(&id)
                    .and_then(|watch| Some((watch.next_pending()?, watch.search.clone())));
                let Some((batch, search)) = next else { continue };
                let matches = search.matches(&batch);
                let mut probe = lock(probe);
                let Some(watch) = probe.watches.get_mut(&id) else { continue };
                watch.done_with_next();
                // Not charged to the cap: that would evict the very history being scanned.
                if let Some(kept) = matches
                    .map(|matches| watch.count.add(&search, &batch, &matches))
                    .transpose()?
                    .flatten()
                {
                    found_bytes += kept.bytes();
                    watch.scanned.push(kept);
                }
                waiting.push(id);
            }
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
        let Publisher { name, expectations, outbox, .. } = publisher;
        let period =
            REPORT_PERIOD_MILLIS.max(REPORT_MILLIS_PER_EXPECTATION * expectations.len() as i64);
        let caught_up =
            |reports: &[ProbeReport]| reports.iter().filter(|report| report.caught_up).count();
        for (id, standing) in
            expectations.iter_mut().filter(|(_, standing)| standing.translation.is_some())
        {
            let mut reports = standing.retired.clone();
            for (_, probe) in probes {
                reports.extend(send_tuples(outbox, id, probe)?);
            }
            let due = urgent
                || caught_up(&reports) != caught_up(&standing.published)
                || (now - standing.published_at).abs() >= period;
            if due && reports != standing.published {
                (standing.published, standing.published_at) = (reports.clone(), now);
                let report = Report {
                    version: FORMAT_VERSION,
                    written_at: now,
                    refused: None,
                    probes: reports,
                };
                outbox.replace(&layout::reports(id), name, &mut standing.series, &report)?;
            }
        }
        Ok(())
    }

    /// Writes one file of an ended probe's history, or else its end record. Returns whether it is done.
    fn flush(
        &self,
        publisher: &mut Publisher,
        handle: Handle,
        probe: &Mutex<Probe>,
        now: i64,
    ) -> Result<bool> {
        let mut probe = lock(probe);
        let files = by_file(lock(&self.history).take(handle, FILE_BYTES));
        if !files.is_empty() {
            publisher.outbox.write_tuples(
                layout::HISTORY,
                probe.state.id,
                probe.history_files,
                &files,
                0,
            )?;
            probe.history_files += files.len() as u64;
            return Ok(false);
        }
        for (id, watch) in &probe.watches {
            if let Some(standing) = publisher.expectations.get_mut(id) {
                standing.retired.push(watch.report(&probe.state));
            }
        }
        let state =
            ProbeState { evicted: lock(&self.history).remove(handle), ..probe.state.clone() };
        let series = layout::probe_series(state.id);
        let end = EndRecord {
            version: FORMAT_VERSION,
            written_at: now,
            state,
            history_files: probe.history_files,
        };
        drop(probe);
        lock(&self.probes).open.remove(&handle);
        publisher.outbox.replace(layout::ENDS, &series, &mut Series::default(), &end)?;
        Ok(true)
    }

    /// Whether the probe's end record has yet to reach the outbox.
    pub fn is_open(&self, handle: Handle) -> bool {
        lock(&self.probes).open.contains_key(&handle)
    }

    /// Stays the same until it has been [`delivered`](Self::delivered), so a failed write is retried.
    pub fn next_delivery(&self) -> Option<Arc<Delivery>> {
        lock(&self.publisher).outbox.0.front().cloned()
    }

    pub fn delivered(&self) {
        if let Some(delivery) = lock(&self.publisher).outbox.0.pop_front() {
            lock(&self.history).release(Use::Outgoing, delivery.reserved);
        }
    }
}

/// Queues a probe's unsent tuples, and returns the report that goes with them.
fn send_tuples(outbox: &mut Outbox, id: &str, probe: &Mutex<Probe>) -> Result<Option<ProbeReport>> {
    let mut locked = lock(probe);
    let Probe { state, watches, .. } = &mut *locked;
    let Some(watch) = watches.get_mut(id) else { return Ok(None) };
    let reserved = watch.unsent.iter().map(|batch| batch.bytes()).sum();
    let files = by_file(watch.scanned.drain(..).chain(watch.unsent.drain(..)));
    let first = watch.tuple_files;
    watch.tuple_files += files.len() as u64;
    watch.count.settle(state.progress.settled);
    let report = watch.report(state);
    drop(locked);
    outbox.write_tuples(&layout::tuples(id), report.state.id, first, &files, reserved)?;
    Ok(Some(report))
}
