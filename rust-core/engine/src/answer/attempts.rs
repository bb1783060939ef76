//! Fits a subtask's attempts together: what a later one replayed, and what none of them covers.

use crate::channel::{ProbeState, RunInfo, Snapshot};
use crate::time::Span;

/// Whether `later` went on from, or started over from, the work of `earlier`.
fn follows(later: &ProbeState, earlier: &ProbeState) -> bool {
    let rescaled = later.parallelism != earlier.parallelism;
    later.id.input == earlier.id.input
        && (later.id.subtask == earlier.id.subtask || rescaled)
        && (later.id.started_at, later.id.attempt) > (earlier.id.started_at, earlier.id.attempt)
}

/// The first epoch of `attempt` that a later attempt has done again.
///
/// Flink does not tell a task without state what it was restored from. That was no earlier than
/// the last checkpoint that completed, and [`before_restore`] owns up to what may lie between.
pub(super) fn replayed_from(attempt: &ProbeState, snapshot: &Snapshot) -> u64 {
    let later = snapshot.probes.values().filter(|other| follows(other, attempt));
    later
        .map(|later| later.restored_from.unwrap_or(attempt.progress.settled))
        .min()
        .unwrap_or(u64::MAX)
}

/// The time in which tuples may have passed before `attempt` began, with no record of them among
/// the attempts that have `answered`.
///
/// We keep no state in checkpoints, so its end is inferred. With `lead` the furthest that tuples
/// run ahead of the watermark, the last watermark before the restore is at most that far past the
/// first one after it, and no tuple was more than that far past the watermark.
pub(super) fn before_restore(
    attempt: &ProbeState,
    answered: &[&ProbeState],
    run: &RunInfo,
    snapshot: &Snapshot,
) -> Option<Span> {
    let all = || snapshot.probes.values();
    let is_first =
        |probe: &ProbeState| probe.id.attempt == 0 && !all().any(|earlier| follows(probe, earlier));
    let is_covered = match attempt.restored_from {
        Some(checkpoint) => {
            answered.iter().filter(|earlier| follows(attempt, earlier)).any(|earlier| {
                let took_it = earlier.restored_from < Some(checkpoint)
                    && earlier.progress.epoch >= checkpoint;
                took_it && earlier.parallelism == attempt.parallelism
            })
        }
        // Even with no checkpoint at all, only some sources start again from the beginning.
        None => {
            is_first(attempt)
                && !run.restored
                && !all().any(|other| other.restored_from.is_some() && is_first(other))
        }
    };
    let lead = all().map(|probe| probe.progress.lead).max().unwrap_or(0);
    let last = attempt
        .progress
        .first_watermark
        .map_or(i64::MAX, |first| first.saturating_add(lead.saturating_mul(2)));
    (!is_covered).then_some(Span { first: i64::MIN, last })
}
