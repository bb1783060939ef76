//! One input of one subtask, and what each expectation has found there.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

use super::Count;
use crate::batch::Batch;
use crate::channel::{ProbeReport, ProbeState};
use crate::predicate::Predicate;
use crate::time::{Span, TimeSet};

/// More spans of lost time than this are covered by one.
const MAX_LOST_SPANS: usize = 64;

pub(super) struct Probe {
    pub(super) state: ProbeState,
    pub(super) batches_sealed: u64,
    pub(super) history_files: u64,
    /// By expectation id.
    pub(super) watches: BTreeMap<Arc<str>, Watch>,
}

pub(super) struct Watch {
    pub(super) predicate: Arc<Predicate>,
    pub(super) count: Count,
    /// History as it was when the expectation arrived; later batches are evaluated as they come.
    pub(super) unscanned: VecDeque<(Span, Weak<Batch>)>,
    /// Covers what left history before it was scanned.
    pub(super) missed: Option<Span>,
    /// Whether the subtask has sealed its batch since the expectation arrived.
    pub(super) heard: bool,
    /// Tuples found in history during this step.
    pub(super) scanned: Vec<Arc<Batch>>,
    /// Tuples found live, which are charged to the memory cap until they are written.
    pub(super) unsent: Vec<Arc<Batch>>,
    pub(super) tuple_files: u64,
    pub(super) dropped: u64,
}

impl Probe {
    pub(super) fn lose(&mut self, span: Span) {
        let lost = TimeSet::of(self.state.lost.iter().copied().chain([span]));
        self.state.lost = match lost.spans() {
            spans if spans.len() > MAX_LOST_SPANS => lost.hull().into_iter().collect(),
            spans => spans.to_vec(),
        };
    }

    pub(super) fn is_scanning(&self) -> bool {
        self.watches.values().any(|watch| !watch.unscanned.is_empty())
    }
}

impl Watch {
    pub(super) fn report(&self, state: &ProbeState) -> ProbeReport {
        ProbeReport {
            state: ProbeState { evicted: self.missed, ..state.clone() },
            caught_up: (self.heard || state.ended) && self.unscanned.is_empty(),
            tallies: self.count.tallies.clone(),
            tuple_files: self.tuple_files,
            dropped: self.dropped,
        }
    }
}
