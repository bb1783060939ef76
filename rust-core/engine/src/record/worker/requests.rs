//! What the command asks of a worker through [`layout::ACTIVE`], none of which is trusted.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::allowance::Account;
use super::history::Use;
use super::matching::Matching;
use super::outbox::Series;
use super::publish::Publisher;
use super::{Worker, lock};
use crate::error::{Error, Result};
use crate::lang::time::Span;
use crate::model::checked::Checked;
use crate::model::graph::Graph;
use crate::model::question::MAX_WEIGHT;
use crate::model::request::{MAX_ACTIVE, Request, is_startup};
use crate::record::channel::{Lease, ProbeReport, ProbeState, Report, layout};
use crate::record::matcher::Matcher;
use crate::version::{FORMAT_VERSION, parse};

/// Past this many, counting the refused and the expired, files are not even read.
const MAX_KNOWN: usize = 4 * MAX_ACTIVE;
/// Translations take memory that nothing else caps.
const MAX_TOTAL_WEIGHT: usize = 2 * MAX_WEIGHT;
/// The adapter reads no more of a file.
const MAX_FILE_BYTES: usize = 4 << 20;
/// A flood of files must not keep the worker from its other work.
const READS_PER_ROUND: usize = 32;
/// How often the file of a request with a lease is read again.
const LEASE_PERIOD_MILLIS: i64 = 1000;

/// A request, translated once for all probes.
pub(super) struct CompiledRequest {
    pub(super) id: Arc<str>,
    matchers: Vec<Arc<Matcher>>,
    account: Arc<Account>,
    limit: Option<u64>,
    pub(super) expiry: i64,
    weight: usize,
}

impl CompiledRequest {
    pub(super) fn new(
        id: &str,
        request: &Request,
        graph: &Graph,
        room: usize,
    ) -> Result<Arc<CompiledRequest>> {
        let checked = Checked::new(graph, &request.errand)?;
        let weight = checked.weight(graph);
        if weight > room {
            return Err(Error::input("it already evaluates other very large questions"));
        }
        let translated = checked.translate(graph);
        let matchers = translated
            .iter()
            .enumerate()
            .map(|(input, translated)| Arc::new(Matcher::new(graph, input, translated)));
        if request.id != id {
            return Err(Error::input("its file holds another id"));
        }
        let (limit, expiry) = (request.limit, request.expiry());
        Ok(Arc::new(CompiledRequest {
            id: id.into(),
            matchers: matchers.collect(),
            account: Arc::default(),
            limit,
            expiry,
            weight,
        }))
    }

    pub(super) fn matching(&self, probe: &ProbeState, evicted: Option<Span>) -> Matching {
        let matcher = self.matchers[probe.id.input].clone();
        let mut matching = Matching::new(matcher, self.account.clone(), self.limit, evicted);
        matching.archived = probe.archived.clone();
        matching
    }
}

#[derive(Default)]
pub(super) struct ActiveRequest {
    /// `None` once it was refused or has expired; it is remembered so as not to be read again.
    pub(super) compiled: Option<Arc<CompiledRequest>>,
    /// The last word of probes that have ended and gone.
    pub(super) retired: Vec<ProbeReport>,
    pub(super) published: Vec<ProbeReport>,
    pub(super) published_at: i64,
    pub(super) series: Series,
    pub(super) lease: Option<LeaseCheck>,
}

/// Tells whether a request's asker is still there. It counts looks at the file rather than
/// time, so neither a pause of this JVM nor an outage of the channel makes a lease lapse.
pub(super) struct LeaseCheck {
    lease: Lease,
    read_at: i64,
    /// How many times in a row it has been found not to be renewed.
    misses: u32,
}

impl LeaseCheck {
    fn next(earlier: Option<&LeaseCheck>, content: &[u8], now: i64) -> Option<LeaseCheck> {
        let lease = Lease::within(content).unwrap_or(earlier.map(|earlier| earlier.lease))?;
        let misses = earlier.filter(|it| it.lease == lease).map_or(0, |it| it.misses + 1);
        Some(LeaseCheck { lease, read_at: now, misses })
    }

    fn is_due(&self, now: i64) -> bool {
        (now - self.read_at).abs() >= LEASE_PERIOD_MILLIS
    }

    fn has_lapsed(&self) -> bool {
        self.misses >= self.lease.seconds
    }
}

impl Worker {
    /// Given the names in [`layout::ACTIVE`], withdraws the requests that have gone, and
    /// returns the names of those to read and [`offer`](Self::offer): the new, and the leased.
    pub fn reconcile<'a>(&self, names: &[&'a str]) -> Vec<&'a str> {
        let mut publisher = lock(&self.publisher);
        let is_paused = names.contains(&layout::PAUSED);
        if self.is_paused.swap(is_paused, Ordering::SeqCst) != is_paused {
            publisher.pace.wake();
            self.wants_roll_call.store(true, Ordering::SeqCst);
        }
        publisher.has_been_deleted = !names.contains(&layout::PRESENT);
        let ids: BTreeSet<&str> =
            names.iter().filter_map(|name| layout::request_id(name)).collect();
        publisher.requests.retain(|id, _| {
            let stays = match &**id {
                id if is_startup(id) => !names.contains(&layout::withdrawal(id).as_str()),
                id => ids.contains(id),
            };
            if !stays {
                self.withdraw(id);
            }
            stays
        });
        let is_new = |id: &str| !is_startup(id) && !publisher.requests.contains_key(id);
        let is_lease_due = |id: &str| {
            let lease = publisher.requests.get(id).and_then(|known| known.lease.as_ref());
            lease.is_some_and(|lease| lease.is_due(publisher.stepped_at))
        };
        let with_id = || names.iter().filter_map(|name| Some((*name, layout::request_id(name)?)));
        let room = MAX_KNOWN.saturating_sub(publisher.requests.len());
        let new = with_id().filter(|(_, id)| is_new(id)).take(READS_PER_ROUND.min(room));
        let leased = with_id().filter(|(_, id)| is_lease_due(id)).take(READS_PER_ROUND);
        new.chain(leased).map(|(name, _)| name).collect()
    }

    pub(super) fn withdraw(&self, id: &str) {
        lock(&self.probes).startups.retain(|startup| &*startup.id != id);
        for (_, probe) in self.open_probes() {
            if let Some(matching) = lock(&probe).matchings.remove(id) {
                lock(&self.history).release(Use::Outgoing, matching.unsent_bytes());
            }
        }
        self.note_news();
        // Gauges are brought up to date by their tasks.
        self.wants_roll_call.store(true, Ordering::SeqCst);
    }

    /// Takes a request's file. Returns whether it is a new one.
    pub fn offer(&self, name: &str, content: &[u8], now: i64) -> Result<bool> {
        let Some(id) = layout::request_id(name) else { return Ok(false) };
        let publisher = &mut *lock(&self.publisher);
        let is_new = !publisher.requests.contains_key(id);
        if is_new {
            self.take_up(publisher, id, content, now)?;
        }
        let active = publisher.requests.entry(id.into()).or_default();
        active.lease = LeaseCheck::next(active.lease.as_ref(), content, now);
        if active.lease.take_if(|lease| lease.has_lapsed()).is_some() {
            active.compiled = None;
            self.withdraw(id);
            publisher.outbox.delete(&layout::request(layout::ACTIVE, id));
        }
        Ok(is_new)
    }

    /// Starts to evaluate a request, or reports why not.
    fn take_up(&self, publisher: &mut Publisher, id: &str, content: &[u8], now: i64) -> Result<()> {
        self.note_news();
        let active: Vec<&CompiledRequest> =
            publisher.requests.values().filter_map(|each| each.compiled.as_deref()).collect();
        let room = MAX_TOTAL_WEIGHT.saturating_sub(active.iter().map(|each| each.weight).sum());
        let compiled = if active.len() >= MAX_ACTIVE {
            Err(Error::input(format!("it already evaluates {MAX_ACTIVE} questions")))
        } else if content.len() >= MAX_FILE_BYTES {
            Err(Error::input("its file must be under 4 MB"))
        } else {
            parse(content).and_then(|request| CompiledRequest::new(id, &request, &self.graph, room))
        };
        let active = publisher.requests.entry(id.into()).or_default();
        match compiled {
            Ok(compiled) => active.compiled = Some(compiled),
            Err(error) => {
                log::warn!("Erebus refused the question {id}: {error}");
                let refused = Some(error.message().into());
                let report =
                    Report { version: FORMAT_VERSION, written_at: now, refused, probes: vec![] };
                publisher.outbox.replace(
                    &layout::reports(id),
                    &self.name,
                    &mut active.series,
                    &report,
                )?;
            }
        }
        Ok(())
    }
}
