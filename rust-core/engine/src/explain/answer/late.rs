//! Why tuples were late, and what would have kept them.

use serde::Serialize;

use super::outliers::{FAR, usual_newest};
use crate::lang::batch::Reason;
use crate::lang::time::END_OF_TIME;
use crate::model::graph::{Graph, InputId};
use crate::record::channel::{Lateness, Snapshot, Tally, Timestamps};

/// Nobody waits longer than this for stragglers, unless the windows are of that order too.
const LONGEST_BOUND_MILLIS: i64 = 7 * 86_400_000;

#[derive(Debug, Clone, Serialize)]
pub struct Late {
    /// Too late for every window: what Flink counts as dropped, or sends to the side output.
    pub wholly: u64,
    pub partly: u64,
    pub most_behind: i64,
    /// How much more out-of-orderness would have kept them all.
    pub more_needed: i64,
    /// That, plus the bound in force, if it is known.
    pub bound_needed: Option<i64>,
    /// Whether a job could reasonably wait that much longer.
    #[serde(skip)]
    pub is_bound_plausible: bool,
    /// Whether one came after the last watermark that there can be.
    #[serde(skip)]
    pub is_after_maximum: bool,
    pub side_output: Option<String>,
    pub side_output_is_read: bool,
    pub outlier: Option<Outlier>,
}

/// A timestamp that took the watermark far past all the others.
#[derive(Debug, Clone, Serialize)]
pub struct Outlier {
    pub timestamp: i64,
    pub operator: String,
    pub subtask: u32,
}

impl Late {
    pub(super) fn at(
        graph: &Graph,
        snapshot: &Snapshot,
        input: InputId,
        tallies: &[&Tally],
    ) -> Option<Late> {
        let worst = tallies.iter().filter_map(|tally| tally.lateness).reduce(Lateness::worst)?;
        let count =
            |reason| tallies.iter().filter(|t| t.reason == reason).map(|t| t.possibly).sum();
        let origins = graph.origins_of(graph.inputs()[input].operator);
        let subtasks = || origins.iter().flat_map(|origin| snapshot.vitals_of(*origin));
        // A subtask with no split has made no generator that could tell its bound.
        let mut bounds =
            subtasks().filter(|vitals| vitals.tuples_out > 0).map(|vitals| vitals.out_of_orderness);
        let bound =
            bounds.next().flatten().filter(|first| bounds.all(|bound| bound == Some(*first)));
        let operator = graph.operator_at(input);
        let interval = graph.details(graph.inputs()[input].operator).interval;
        let window = (operator.window.map(|window| window.size))
            .or(interval.map(|interval| interval.upper.saturating_sub(interval.lower)))
            .unwrap_or(0);
        let outlier = subtasks().find_map(|vitals| {
            Some(Outlier {
                timestamp: outlier(vitals.timestamps.as_ref()?, worst.watermark, window)?,
                operator: graph.operators()[graph.source_behind(vitals.operator)].name.clone(),
                subtask: vitals.subtask,
            })
        });
        let side_output = graph.inputs()[input].late_tag.clone();
        Some(Late {
            wholly: count(Reason::Late),
            partly: count(Reason::PartlyLate),
            most_behind: worst.behind,
            more_needed: worst.shortfall,
            bound_needed: bound.map(|bound| bound.saturating_add(worst.shortfall)),
            is_bound_plausible: worst.shortfall
                <= LONGEST_BOUND_MILLIS.max(window.saturating_mul(FAR)),
            is_after_maximum: worst.watermark == END_OF_TIME,
            side_output_is_read: side_output
                .as_ref()
                .is_some_and(|tag| operator.tags.contains(tag)),
            side_output,
            outlier,
        })
    }
}

/// The newest timestamp, if it lies past a leap that dwarfs the window, and that the watermark has
/// entered.
fn outlier(timestamps: &Timestamps, watermark: i64, window: i64) -> Option<i64> {
    let usual = usual_newest(&timestamps.counts(), window.saturating_mul(FAR))?;
    timestamps.span.map(|span| span.last).filter(|_| watermark > usual.last)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang::time::Span;

    const NOON: i64 = 1_714_996_800;
    const DECADE: i64 = 3650 * 86_400;

    /// All in seconds after noon, with windows of a minute and the watermark at the newest.
    fn outlier_among(seconds: impl IntoIterator<Item = i64>) -> Option<i64> {
        let times: Vec<i64> = seconds.into_iter().map(|second| (NOON + second) * 1000).collect();
        let span = Span { first: *times.iter().min()?, last: *times.iter().max()? };
        let buckets = times.iter().map(|time| (*time, 1)).collect();
        let timestamps = Timestamps { width: 1, buckets, span: Some(span), untimed: 0 };
        outlier(&timestamps, span.last, 60_000).map(|time| time / 1000 - NOON)
    }

    #[test]
    fn a_tuple_of_the_next_window_is_no_outlier() {
        assert_eq!(outlier_among([1, 3, 65, 2]), None);
        assert_eq!(outlier_among((0..300).chain([400])), None);
    }

    #[test]
    fn a_few_far_ahead_are_outliers() {
        assert_eq!(outlier_among([5, 10, DECADE, 20, 30]), Some(DECADE));
        assert_eq!(outlier_among((0..100).chain([DECADE, DECADE + 40])), Some(DECADE + 40));
    }

    #[test]
    fn a_stray_far_behind_hides_none() {
        assert_eq!(outlier_among((0..300).chain([-NOON, DECADE])), Some(DECADE));
        assert_eq!(outlier_among([-NOON, 1, 2, DECADE]), Some(DECADE));
        assert_eq!(outlier_among((0..300).chain([-NOON])), None);
    }

    #[test]
    fn a_leap_shorter_than_the_data_counts_only_for_very_few() {
        let day = || (0..1440).map(|minute| minute * 60);
        assert_eq!(outlier_among(day().chain([100_000])), Some(100_000));
        assert_eq!(outlier_among(day().chain(100_000..100_100)), None);
    }

    #[test]
    fn data_that_goes_on_after_a_break_is_no_outlier() {
        assert_eq!(outlier_among((0..100).chain(DECADE..DECADE + 100)), None);
    }
}
