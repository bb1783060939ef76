//! Why tuples were late, and what would have kept them.

use serde::Serialize;

use crate::batch::Reason;
use crate::channel::{Lateness, Snapshot, Tally, Timestamps};
use crate::graph::{Graph, InputId};

/// A timestamp is an outlier if it is this far past the others, and ten times any other gap.
const LEAST_LEAP_MILLIS: i64 = 60_000;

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
        tallies: &[Tally],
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
        let outlier = subtasks().find_map(|vitals| {
            Some(Outlier {
                timestamp: outlier(vitals.timestamps.as_ref()?, worst.watermark)?,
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
            side_output_is_read: side_output
                .as_ref()
                .is_some_and(|tag| graph.operator_at(input).tags.contains(tag)),
            side_output,
            outlier,
        })
    }
}

/// The newest timestamp, if it is one of very few past a wide gap that the watermark has entered.
fn outlier(timestamps: &Timestamps, watermark: i64) -> Option<i64> {
    let counts = timestamps.counts();
    let total: u64 = counts.iter().map(|(_, count)| count).sum();
    let gap_after = |at: usize| counts[at + 1].0.first.saturating_sub(counts[at].0.last);
    let mut beyond = 0;
    for last_usual in (0..counts.len().checked_sub(1)?).rev() {
        beyond += counts[last_usual + 1].1;
        if beyond > (total / 100).max(1) {
            break;
        }
        let usual_gap = (0..last_usual).map(gap_after).max().unwrap_or(0);
        let is_leap = gap_after(last_usual) >= LEAST_LEAP_MILLIS.max(usual_gap.saturating_mul(10));
        if is_leap && watermark > counts[last_usual].0.last {
            return timestamps.span.map(|span| span.last);
        }
    }
    None
}
