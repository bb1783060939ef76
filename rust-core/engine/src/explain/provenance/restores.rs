//! A watermark starts anew at a restore, so a window that had closed may open again, empty.

use std::collections::BTreeSet;

use super::Caveat;
use super::hop::{Hops, having};
use super::record::{Instance, Record};
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::graph::Lineage;
use crate::model::lookup::By;

/// The order of the rows that give a window operator's watermark at a checkpoint.
const CHECKPOINT: i64 = -1;

/// The instances that took a checkpoint with their watermark past some time.
pub(super) struct Closings {
    by: BTreeSet<Instance>,
    may_lack_some: bool,
}

impl Hops<'_> {
    /// Whether `entry` may still have been in its window when that `fired`. If that is not sure, a
    /// caveat says so.
    pub(super) fn outlasts_restores(
        &mut self,
        entry: &Record,
        fired: &Record,
        caveats: &mut BTreeSet<Caveat>,
    ) -> Option<bool> {
        let graph = self.records.graph;
        let (from, to) = (entry.position.0, fired.position.0);
        let id = graph.inputs()[entry.input].operator;
        if from >= to || graph.details(id).links != Some(Lineage::Window) {
            return Some(true);
        }
        let window = &graph.operators()[id];
        let (input, end) = (window.inputs[0], fired.bounds.last.saturating_add(window.lateness));
        if !self.closings.contains_key(&(input, end)) {
            let span = Span { first: end, ..Span::ALL };
            let found = self.taken(input, By::Order, CHECKPOINT as u64, span)?;
            self.records.spend(found.records.len())?;
            let by = having(&found, Reason::Cleared).map(|row| row.position.0).collect();
            let may_lack_some = found.status.gap(span).is_some();
            self.closings.insert((input, end), Closings { by, may_lack_some });
        }
        let Closings { by, may_lack_some } = &self.closings[&(input, end)];
        if by.contains(&from) {
            return Some(false);
        }
        // Of the attempts in between, there is no telling which subtask had the key.
        let is_between = |other: &Instance| !other.ran_beside(from) && !other.ran_beside(to);
        if *may_lack_some || by.range(from..to).any(is_between) {
            let doubt = format!("{} may have opened the window anew after a restore", window.name);
            caveats.insert(Caveat::Superset(doubt));
        }
        Some(true)
    }
}
