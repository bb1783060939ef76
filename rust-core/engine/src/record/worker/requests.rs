//! What the command asks of a worker through [`layout::ACTIVE`], none of which is trusted.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::allowance::Account;
use super::history::Use;
use super::outbox::Series;
use super::publish::Publisher;
use super::watch::Watch;
use super::{Worker, lock};
use crate::error::{Error, Result};
use crate::lang::time::Span;
use crate::model::graph::Graph;
use crate::model::question::{MAX_WEIGHT, Question};
use crate::model::request::{Expectation, MAX_ACTIVE, is_startup};
use crate::record::channel::{Lease, ProbeReport, ProbeState, Report, layout};
use crate::record::search::Search;
use crate::version::{FORMAT_VERSION, parse};

/// Past this many, counting the refused and the expired, files are not even read.
const MAX_KNOWN: usize = 4 * MAX_ACTIVE;
/// Translations take memory that nothing else caps.
const MAX_TOTAL_WEIGHT: usize = 2 * MAX_WEIGHT;
/// The adapter reads no more of a file.
const MAX_FILE_BYTES: usize = 4 << 20;
/// A flood of files must not keep the worker from its other work.
const READS_PER_ROUND: usize = 32;
/// How often the file of an expectation with a lease is read again.
const LEASE_PERIOD_MILLIS: i64 = 1000;

/// An expectation, translated once for all probes.
pub(super) struct Translation {
    pub(super) id: Arc<str>,
    searches: Vec<Arc<Search>>,
    account: Arc<Account>,
    limit: Option<u64>,
    pub(super) expiry: i64,
    weight: usize,
}

impl Translation {
    pub(super) fn new(
        id: &str,
        expectation: &Expectation,
        graph: &Graph,
        room: usize,
    ) -> Result<Arc<Translation>> {
        let question = Question::restore(graph, expectation)?;
        let weight = question.weight(graph);
        if weight > room {
            return Err(Error::input("it already evaluates other very large expectations"));
        }
        let translated = question.translate(graph);
        let searches = translated
            .iter()
            .enumerate()
            .map(|(input, translated)| Arc::new(Search::new(graph, input, translated)));
        if expectation.id != id {
            return Err(Error::input("its file holds another id"));
        }
        let (limit, expiry) = (expectation.limit, expectation.expiry());
        Ok(Arc::new(Translation {
            id: id.into(),
            searches: searches.collect(),
            account: Arc::default(),
            limit,
            expiry,
            weight,
        }))
    }

    pub(super) fn watch(&self, probe: &ProbeState, evicted: Option<Span>) -> Watch {
        let search = self.searches[probe.id.input].clone();
        let mut watch = Watch::new(search, self.account.clone(), self.limit, evicted);
        watch.archived = probe.archived.clone();
        watch
    }
}

#[derive(Default)]
pub(super) struct Standing {
    /// `None` once it was refused or has expired; it is remembered so as not to be read again.
    pub(super) translation: Option<Arc<Translation>>,
    /// The last word of probes that have ended and gone.
    pub(super) retired: Vec<ProbeReport>,
    pub(super) published: Vec<ProbeReport>,
    pub(super) published_at: i64,
    pub(super) series: Series,
    pub(super) lease: Option<LeaseWatch>,
}

/// Tells whether an expectation's asker is still there. It counts looks at the file rather than
/// time, so neither a pause of this JVM nor an outage of the channel makes a lease lapse.
pub(super) struct LeaseWatch {
    lease: Lease,
    read_at: i64,
    /// How many times in a row it has been found not to be renewed.
    misses: u32,
}

impl LeaseWatch {
    fn next(earlier: Option<&LeaseWatch>, content: &[u8], now: i64) -> Option<LeaseWatch> {
        let lease = Lease::within(content).unwrap_or(earlier.map(|earlier| earlier.lease))?;
        let misses = earlier.filter(|it| it.lease == lease).map_or(0, |it| it.misses + 1);
        Some(LeaseWatch { lease, read_at: now, misses })
    }

    fn is_due(&self, now: i64) -> bool {
        (now - self.read_at).abs() >= LEASE_PERIOD_MILLIS
    }

    fn has_lapsed(&self) -> bool {
        self.misses >= self.lease.seconds
    }
}

impl Worker {
    /// Given the names in [`layout::ACTIVE`], withdraws the expectations that have gone, and
    /// returns the names of those to read and [`offer`](Self::offer): the new, and the leased.
    pub fn reconcile<'a>(&self, names: &[&'a str]) -> Vec<&'a str> {
        let mut publisher = lock(&self.publisher);
        let is_paused = names.contains(&layout::PAUSED);
        if self.is_paused.swap(is_paused, Ordering::SeqCst) != is_paused {
            self.wants_roll_call.store(true, Ordering::SeqCst);
        }
        publisher.has_been_deleted = !names.contains(&layout::PRESENT);
        let ids: BTreeSet<&str> =
            names.iter().filter_map(|name| layout::expectation_id(name)).collect();
        publisher.expectations.retain(|id, _| {
            let stays = match &**id {
                id if is_startup(id) => !names.contains(&layout::withdrawal(id).as_str()),
                id => ids.contains(id),
            };
            if !stays {
                self.withdraw(id);
            }
            stays
        });
        let is_new = |id: &str| !is_startup(id) && !publisher.expectations.contains_key(id);
        let is_lease_due = |id: &str| {
            let lease = publisher.expectations.get(id).and_then(|known| known.lease.as_ref());
            lease.is_some_and(|lease| lease.is_due(publisher.stepped_at))
        };
        let with_id =
            || names.iter().filter_map(|name| Some((*name, layout::expectation_id(name)?)));
        let room = MAX_KNOWN.saturating_sub(publisher.expectations.len());
        let new = with_id().filter(|(_, id)| is_new(id)).take(READS_PER_ROUND.min(room));
        let leased = with_id().filter(|(_, id)| is_lease_due(id)).take(READS_PER_ROUND);
        new.chain(leased).map(|(name, _)| name).collect()
    }

    pub(super) fn withdraw(&self, id: &str) {
        lock(&self.probes).startups.retain(|startup| &*startup.id != id);
        for (_, probe) in self.open_probes() {
            if let Some(watch) = lock(&probe).watches.remove(id) {
                lock(&self.history).release(Use::Outgoing, watch.unsent_bytes());
            }
        }
        self.note_news();
        // Gauges are brought up to date by their tasks.
        self.wants_roll_call.store(true, Ordering::SeqCst);
    }

    /// Takes an expectation's file. Returns whether it is a new one.
    pub fn offer(&self, name: &str, content: &[u8], now: i64) -> Result<bool> {
        let Some(id) = layout::expectation_id(name) else { return Ok(false) };
        let publisher = &mut *lock(&self.publisher);
        let is_new = !publisher.expectations.contains_key(id);
        if is_new {
            self.take_up(publisher, id, content, now)?;
        }
        let standing = publisher.expectations.entry(id.into()).or_default();
        standing.lease = LeaseWatch::next(standing.lease.as_ref(), content, now);
        if standing.lease.take_if(|lease| lease.has_lapsed()).is_some() {
            standing.translation = None;
            self.withdraw(id);
            publisher.outbox.delete(&layout::expectation(layout::ACTIVE, id));
        }
        Ok(is_new)
    }

    /// Starts to evaluate an expectation, or reports why not.
    fn take_up(&self, publisher: &mut Publisher, id: &str, content: &[u8], now: i64) -> Result<()> {
        self.note_news();
        let active: Vec<&Translation> = publisher
            .expectations
            .values()
            .filter_map(|each| each.translation.as_deref())
            .collect();
        let room = MAX_TOTAL_WEIGHT.saturating_sub(active.iter().map(|each| each.weight).sum());
        let translation = if active.len() >= MAX_ACTIVE {
            Err(Error::input(format!("it already evaluates {MAX_ACTIVE} expectations")))
        } else if content.len() >= MAX_FILE_BYTES {
            Err(Error::input("its file must be under 4 MB"))
        } else {
            parse(content)
                .and_then(|expectation| Translation::new(id, &expectation, &self.graph, room))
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
                    &self.name,
                    &mut standing.series,
                    &report,
                )?;
            }
        }
        Ok(())
    }
}
