//! Fits a subtask's attempts together: what a later one replayed, and what none of them covers.

use std::collections::BTreeMap;

use super::Lack;
use super::marker::deadline;
use crate::channel::{ProbeState, Run, Snapshot};
use crate::graph::Graph;
use crate::time::Span;

/// The attempts of one run.
pub(super) struct Attempts<'a, F> {
    pub(super) run: &'a Run<F>,
    pub(super) snapshot: &'a Snapshot,
}

impl<F> Attempts<'_, F> {
    /// The first epoch of `attempt` that a later attempt has done again.
    ///
    /// If there is no telling what that was restored from, it was no earlier than the last
    /// checkpoint that completed, and [`Self::before_restore`] owns up to what may lie between.
    pub(super) fn replayed_from(&self, attempt: &ProbeState) -> u64 {
        let later = self.snapshot.probes.values().filter(|other| other.follows(attempt));
        let first = later
            .map(|later| later.restored_from.unwrap_or(attempt.progress.settled))
            .chain(self.run.lineage.left_at)
            .min()
            .unwrap_or(u64::MAX);
        // A task with no state starts at epoch 0, whatever it was restored from.
        if Some(first) <= attempt.restored_from { 0 } else { first }
    }

    /// All that `attempt` is known to lack. `expired` is what it has lost from the archive, and
    /// the rest are the attempts, of this run and of its parent, whose tuples are at hand.
    pub(super) fn holes(
        &self,
        attempt: &ProbeState,
        expired: Option<Span>,
        [own, inherited]: [&[&ProbeState]; 2],
    ) -> Vec<Lack> {
        // All its work was done again, so what it lacks does not matter.
        if self.replayed_from(attempt) == 0 {
            return vec![];
        }
        let evicted = if attempt.archived.is_some() { Lack::Unarchived } else { Lack::Evicted };
        let gaps = attempt.archived.iter().flat_map(|archived| archived.gaps.iter().copied());
        // The parent may have run on, to checkpoints with the same numbers as ours.
        let parent = self.run.lineage.parent.as_ref();
        let is_heir = parent.is_some_and(|parent| parent.lineage.left_at == attempt.restored_from);
        let answered = if is_heir { inherited } else { own };
        (gaps.chain(attempt.evicted).map(evicted))
            .chain(expired.map(Lack::Expired))
            .chain(attempt.lost.iter().copied().map(Lack::Unrecorded))
            .chain(attempt.skipped.iter().copied().map(Lack::Paused))
            .chain(self.before_restore(attempt, answered).map(Lack::BeforeRestore))
            .collect()
    }

    /// Whether no other attempt came between `earlier` and the checkpoint.
    fn ran_until(&self, earlier: &ProbeState, checkpoint: u64) -> bool {
        let is_next = |later: &ProbeState| {
            later.follows(earlier)
                && (later.deployment != earlier.deployment
                    || later.id.attempt.checked_sub(1) == Some(earlier.id.attempt))
        };
        self.replayed_from(earlier) >= checkpoint && self.snapshot.probes.values().any(is_next)
    }

    /// The time in which tuples may have passed before `attempt` began, with no record of them.
    ///
    /// We keep no state in checkpoints, so its end is estimated. With `lead` the furthest that
    /// tuples run ahead of the watermark, the last watermark before the restore is at most that far
    /// past the first tuples after it, and no tuple was more than that far past the watermark.
    /// Whatever earlier attempts and runs are known to have seen beyond that is added.
    fn before_restore(&self, attempt: &ProbeState, answered: &[&ProbeState]) -> Option<Span> {
        let Attempts { run, snapshot } = *self;
        let first = match attempt.restored_from {
            Some(checkpoint) => match predecessors(attempt, checkpoint, answered) {
                Some(all) => (all.into_iter().filter(|earlier| !earlier.took(checkpoint)))
                    .map(|cut_short| match self.ran_until(cut_short, checkpoint) {
                        true => first_untold(cut_short, &run.graph),
                        false => i64::MIN,
                    })
                    .min()?,
                None => i64::MIN,
            },
            // Even with no checkpoint at all, only some sources start again from the beginning.
            None if snapshot.is_first(attempt) && !run.was_restored(snapshot) => return None,
            None => i64::MIN,
        };
        let all = || snapshot.probes.values();
        let lead = all().map(|probe| probe.progress.lead).max().unwrap_or(0);
        let estimate =
            resumed_at(attempt, &run.graph, snapshot).saturating_add(lead.saturating_mul(2));
        let earlier = all()
            .filter(|earlier| attempt.follows(earlier))
            .filter_map(|earlier| earlier.progress.newest);
        let seen = earlier.chain(run.lineage.newest.get(&attempt.id.input).copied());
        Some(Span { first, last: seen.fold(estimate.max(first), i64::max) })
    }
}

/// The attempts whose state at `checkpoint` went to `attempt`: one, or after rescaling one for
/// each subtask that there was. `None` unless they have all answered.
fn predecessors<'a>(
    attempt: &ProbeState,
    checkpoint: u64,
    answered: &[&'a ProbeState],
) -> Option<Vec<&'a ProbeState>> {
    let mut earlier: Vec<&ProbeState> = (answered.iter().copied())
        .filter(|earlier| attempt.follows(earlier) && earlier.restored_from < Some(checkpoint))
        .collect();
    earlier.sort_by_key(|earlier| (earlier.took(checkpoint), earlier.id.started_at));
    let parallelism = earlier.last()?.parallelism;
    let by_subtask: BTreeMap<u32, &ProbeState> = (earlier.into_iter())
        .filter(|earlier| earlier.parallelism == parallelism)
        .map(|earlier| (earlier.id.subtask, earlier))
        .collect();
    (parallelism == attempt.parallelism || by_subtask.len() == parallelism as usize)
        .then(|| by_subtask.into_values().collect())
}

/// The earliest timestamp that an attempt may have come to record after its last word: one that
/// its watermark had not done with, or one as far behind as any that it had recorded.
fn first_untold(attempt: &ProbeState, graph: &Graph) -> i64 {
    let Some(watermark) = attempt.progress.watermark else { return i64::MIN };
    let (mut low, mut high) = (i64::MIN, watermark.saturating_sub(attempt.lag));
    while low < high {
        let middle = low.saturating_add_unsigned(high.abs_diff(low) / 2);
        match deadline(graph, attempt.id.input, middle) > watermark {
            true => high = middle,
            false => low = middle + 1,
        }
    }
    low
}

/// The first timestamp that history reaches back to, unless that is the start. An archive is long,
/// and a short gap in its middle is not its start.
pub(super) fn history_start(holes: &[Lack], has_archive: bool) -> Option<i64> {
    let cuts = holes.iter().filter_map(|hole| match *hole {
        Lack::Unrecorded(span) if !has_archive => Some(span),
        _ => hole.leading(),
    });
    cuts.map(|span| span.last.saturating_add(1)).max()
}

impl Snapshot {
    pub(super) fn is_first(&self, probe: &ProbeState) -> bool {
        probe.id.attempt == 0 && !self.probes.values().any(|earlier| probe.follows(earlier))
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
