//! Fits a subtask's attempts together: what a later one replayed, and what none of them covers.

use crate::channel::{ProbeState, Run, Snapshot};
use crate::graph::Graph;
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
/// We keep no state in checkpoints, so its end is estimated. With `lead` the furthest that tuples
/// run ahead of the watermark, the last watermark before the restore is at most that far past the
/// first tuples after it, and no tuple was more than that far past the watermark. Whatever
/// earlier attempts and runs are known to have seen beyond that is added.
pub(super) fn before_restore<F>(
    attempt: &ProbeState,
    answered: &[&ProbeState],
    run: &Run<F>,
    snapshot: &Snapshot,
) -> Option<Span> {
    let all = || snapshot.probes.values();
    let is_covered = match attempt.restored_from {
        Some(checkpoint) => {
            answered.iter().filter(|earlier| follows(attempt, earlier)).any(|earlier| {
                let took_it = earlier.restored_from < Some(checkpoint)
                    && earlier.progress.epoch >= checkpoint;
                took_it && earlier.parallelism == attempt.parallelism
            })
        }
        // Even with no checkpoint at all, only some sources start again from the beginning.
        None => snapshot.is_first(attempt) && !run.was_restored(snapshot),
    };
    (!is_covered).then(|| {
        let lead = all().map(|probe| probe.progress.lead).max().unwrap_or(0);
        let estimate =
            resumed_at(attempt, &run.graph, snapshot).saturating_add(lead.saturating_mul(2));
        let earlier = all()
            .filter(|earlier| follows(attempt, earlier))
            .filter_map(|earlier| earlier.progress.newest);
        let seen = earlier.chain(run.inherited.get(&attempt.id.input).copied());
        Span { first: i64::MIN, last: seen.fold(estimate, i64::max) }
    })
}

impl Snapshot {
    fn is_first(&self, probe: &ProbeState) -> bool {
        probe.id.attempt == 0 && !self.probes.values().any(|earlier| follows(probe, earlier))
    }
}

impl<F> Run<F> {
    /// Whether it began from a savepoint or a retained checkpoint.
    pub fn was_restored(&self, snapshot: &Snapshot) -> bool {
        self.info.restored
            || snapshot
                .probes
                .values()
                .any(|probe| probe.restored_from.is_some() && snapshot.is_first(probe))
    }

    /// Learns how far event time came in a run that this one may have been restored from.
    pub fn inherit(&mut self, earlier: &Graph, snapshot: &Snapshot) {
        for probe in snapshot.probes.values() {
            let input = earlier
                .inputs()
                .get(probe.id.input)
                .and_then(|input| self.graph.find_input(&input.name).ok());
            if let (Some(input), Some(newest)) = (input, probe.progress.newest) {
                let known = self.inherited.entry(input).or_insert(newest);
                *known = newest.max(*known);
            }
        }
    }
}

/// The event time at which tuples first came after the restore, or `i64::MAX` if none has. Results
/// may be rare, so the probes upstream are heard too, as far as they tell the same time.
fn resumed_at(attempt: &ProbeState, graph: &Graph, snapshot: &Snapshot) -> i64 {
    const DEPLOYMENT_MILLIS: u64 = 60_000;
    let started_together = |probe: &&ProbeState| {
        probe.id.attempt == attempt.id.attempt
            && probe.id.started_at.abs_diff(attempt.id.started_at) < DEPLOYMENT_MILLIS
    };
    let mut resumed: Vec<i64> = vec![];
    for (id, input) in graph.inputs().iter().enumerate().take(attempt.id.input + 1) {
        let own =
            snapshot.probes.values().filter(|probe| probe.id.input == id).filter(started_together);
        let upstream = input.edges.iter().map(|edge| {
            let feeder = &graph.operators()[edge.from];
            let keeps_time = feeder.kind.preserves_time() || feeder.window.is_some();
            let known =
                feeder.inputs.iter().map(|input| resumed[*input]).max().filter(|_| keeps_time);
            known.unwrap_or(i64::MAX)
        });
        let estimates = [own.filter_map(|probe| probe.progress.began_at).max(), upstream.max()];
        resumed.push(estimates.into_iter().flatten().min().unwrap_or(i64::MAX));
    }
    resumed[attempt.id.input]
}
