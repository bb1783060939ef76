//! Whether a result may still come, which is what tells `waiting` from `missing`.

use super::open::{Open, Way};
use super::outliers::newest_among;
use super::waiting::{Cause, QUIET_MILLIS, Waiting};
use super::{Finding, Lack, Marker};
use crate::lang::time::{END_OF_TIME, Scale, Span};
use crate::record::channel::{RunState, Vitals};

/// What lies ahead for one question.
#[derive(Debug, Clone, Default)]
pub(crate) struct Outlook {
    /// Whether something may still give a result, or might have, had the job gone on.
    pub(crate) is_open: bool,
    /// Whether nothing may, although the watermark has not passed the range.
    pub(crate) is_past: bool,
    /// Whether tuples on the way have left one operator and not yet reached the next.
    pub(crate) is_in_flight: bool,
}

impl Finding {
    /// Whether one of its subtasks is not known to have passed the range.
    pub(super) fn is_short(&self) -> bool {
        let is_cut_off = |lack: &Lack| {
            matches!(lack, Lack::Stopped { .. } | Lack::Withdrawn | Lack::Silent { .. })
        };
        self.marker == Marker::Running || self.lacks.iter().any(is_cut_off)
    }

    /// Notes that the job's stop cut off nothing that the question is about.
    pub(super) fn disregard_stop(&mut self) {
        self.lacks.retain(|lack| !matches!(lack, Lack::Stopped { .. }));
        if self.marker == Marker::Incomplete && self.lacks.is_empty() {
            self.marker = Marker::Complete;
        }
    }
}

impl<F> Way<'_, F> {
    /// The outlook, and what holds a result back if anything does. A question that `stands` is about
    /// the future too.
    pub(super) fn outlook(
        &self,
        range: Span,
        stands: bool,
        state: RunState,
    ) -> (Outlook, Option<Waiting>) {
        let is_short = match self.witnesses.as_slice() {
            [] => state != RunState::Finished,
            witnesses => witnesses.iter().any(|witness| witness.is_short()),
        };
        if !is_short {
            // By arrival time, whatever a timer gives is stamped later than the watermark.
            let timer =
                self.own_timer().filter(|_| !self.snapshot.uses_arrival_time(&self.run.graph));
            let outlook = Outlook { is_open: timer.is_some(), ..Outlook::default() };
            return (outlook, timer.and_then(|timer| self.held_in(timer)));
        }
        let (open, hung, is_in_flight) = (self.open(), self.hung_call(), self.is_in_flight());
        let awaits_input = match range.to() {
            Some(_) => !self.has_reached(range.last, !stands),
            None => stands || self.has_left_input_unread(),
        };
        let is_open = self.run.info.batch
            || open.is_some()
            || hung.is_some()
            || awaits_input
            || is_in_flight && state != RunState::Running;
        let outlook = Outlook { is_open, is_past: !is_open, is_in_flight };
        let waiting = match (open, hung) {
            (Some(open), _) => self.held_in(open),
            (None, Some((input, holder))) => Some(Waiting::behind_call(self, input, holder)),
            (None, None) if awaits_input || self.run.info.batch => self.held_short_of(range),
            (None, None) => self.held_short_of(range).filter(|w| w.cause == Cause::AtMaximum),
        };
        (outlook, waiting.map(|waiting| waiting.naming_awaited(self)))
    }

    fn held_in(&self, open: Open) -> Option<Waiting> {
        let waiting = match open.awaits_watermark() {
            Some(due) => Waiting::for_watermark(self, self.last_to_hear(open.input), due),
            None => Waiting::within(self, &open),
        };
        waiting.map(|waiting| Waiting { open: Some(open), ..waiting })
    }

    fn held_short_of(&self, range: Span) -> Option<Waiting> {
        let short = self.witnesses.iter().filter(|witness| witness.is_short());
        let input = short.min_by_key(|witness| witness.watermark)?.input;
        let deadline = super::marker::deadline(&self.run.graph, input, range.last);
        let waiting = Waiting::for_watermark(self, input, deadline)?;
        if self.needs_watermarks() {
            return Some(waiting);
        }
        // Nothing on the way waits for a watermark, so one matters only to tell the range's end.
        let is_relevant = match waiting.cause {
            Cause::Batch | Cause::HeldUp => true,
            Cause::NoWatermarks | Cause::SplitEnded | Cause::AtMaximum => false,
            _ => range.to().is_some() && waiting.watermark.is_some(),
        };
        Some(match is_relevant {
            true => waiting,
            false => Waiting { cause: Cause::InProgress, is_for_input: true, ..waiting },
        })
    }

    /// Whether the input has got past `last`, although a marker says that it may not have.
    fn has_reached(&self, last: i64, so_far: bool) -> bool {
        if self.is_at_maximum() || so_far && self.watermark() >= Some(last) {
            return true;
        }
        if self.needs_watermarks() {
            return false;
        }
        let graph = &self.run.graph;
        let origins = graph.origins_of_output(self.target.operator(graph));
        let subtasks = origins.iter().flat_map(|origin| self.snapshot.vitals_of(*origin));
        let (givers, silent): (Vec<&Vitals>, Vec<&Vitals>) =
            subtasks.partition(|vitals| vitals.tuples_out > 0);
        let has_none = |vitals: &&Vitals| graph.details(vitals.operator).watermarks == Some(false);
        if givers.is_empty() {
            let is_over = so_far && self.snapshot.heard_at > last;
            return is_over && !silent.is_empty() && silent.iter().all(has_none);
        }
        givers.into_iter().all(|vitals| self.has_given_all_until(vitals, last, so_far))
    }

    /// By the timestamps of one subtask of a source, since nothing on the way goes by watermarks.
    fn has_given_all_until(&self, source: &Vitals, last: i64, so_far: bool) -> bool {
        let counts = source.timestamps.as_ref().map(|stamps| stamps.counts()).unwrap_or_default();
        let has_passed = newest_among(&counts, 0, source.sampled_at) > Some(last);
        let has_watermarks = source.watermark.is_some_and(|at| at != END_OF_TIME)
            || source.strategy.is_some_and(|strategy| strategy.generates);
        if !so_far {
            // What it gave a moment ago may not have been counted yet.
            return has_passed && !has_watermarks && source.newest_earlier > Some(last);
        }
        // A source that has caught up, and makes no watermarks, goes by the wall clock.
        let is_quiet = source
            .last_output_at
            .is_none_or(|at| source.sampled_at.saturating_sub(at) >= QUIET_MILLIS);
        let is_dated = Scale::of(counts.into_iter()) != Scale::Counters;
        has_passed || !has_watermarks && is_dated && is_quiet && source.sampled_at > last
    }
}
