//! Fits a subtask's attempts together: what a later one went back over, and what none of them covers.

use std::collections::BTreeMap;

use super::Lack;
use crate::lang::time::{END_OF_TIME, Span};
use crate::model::graph::InputId;
use crate::record::channel::{ProbeState, Run, Snapshot};

/// Tasks that start within this time of each other, with one attempt number, started together.
const DEPLOYMENT_MILLIS: u64 = 60_000;
/// A task that fails this soon may take others with it that have yet to open their probes.
const START_MILLIS: i64 = 10_000;

/// The attempts of one run.
pub(super) struct Attempts<'a, F> {
    pub(super) run: &'a Run<F>,
    pub(super) snapshot: &'a Snapshot,
}

impl<F> Attempts<'_, F> {
    /// The first epoch of `attempt` that a later attempt went back over.
    ///
    /// If there is no telling what that was restored from, it was no earlier than the last
    /// checkpoint that completed.
    pub(super) fn replayed_from(&self, attempt: &ProbeState) -> u64 {
        if self.snapshot.is_outrun(attempt.id) {
            return 0;
        }
        let first = (self.later_than(attempt))
            .map(|later| later.restored_from.unwrap_or(attempt.progress.settled))
            .chain(self.run.ancestry.left_at)
            .min()
            .unwrap_or(u64::MAX);
        // A task with no state starts at epoch 0, whatever it was restored from.
        if Some(first) <= attempt.restored_from { 0 } else { first }
    }

    fn later_than<'s>(&'s self, attempt: &'s ProbeState) -> impl Iterator<Item = &'s ProbeState> {
        self.snapshot.probes.values().filter(|other| other.follows(attempt))
    }

    /// Whether `attempt` is known to have been given again all that came after its checkpoint.
    /// With no checkpoint, even Kafka's source may start from the latest offsets.
    fn is_rewound(&self, attempt: &ProbeState) -> bool {
        self.run.info.batch || attempt.restored_from.is_some() && self.snapshot.sources_rewind()
    }

    pub(super) fn is_rewound_after(&self, attempt: &ProbeState) -> bool {
        self.later_than(attempt).all(|later| self.is_rewound(later))
    }

    /// All that `attempt` is known to lack. `expired` is what it has lost from the archive, and
    /// the rest are the attempts, of this run and of its parent, whose tuples are at hand.
    pub(super) fn holes(
        &self,
        attempt: &ProbeState,
        expired: Option<Span>,
        [own, inherited]: [&[&ProbeState]; 2],
    ) -> Vec<Lack> {
        if self.snapshot.is_outrun(attempt.id) {
            return vec![];
        }
        // The parent may have run on, to checkpoints with the same numbers as ours.
        let parent = self.run.ancestry.parent.as_ref();
        let is_heir = parent.is_some_and(|parent| parent.ancestry.left_at == attempt.restored_from)
            && self.snapshot.is_first(attempt);
        let is_told = match attempt.restored_from.filter(|_| is_heir) {
            Some(checkpoint) => all_took(attempt, checkpoint, inherited),
            None => self.follows_on(attempt, own),
        };
        let before = (!is_told).then(|| {
            Lack::BeforeRestore(Span { first: i64::MIN, last: self.reach_before(attempt) })
        });
        // All its work was done again, so what it lacks itself does not matter.
        if self.replayed_from(attempt) == 0 && self.is_rewound_after(attempt) {
            return before.into_iter().collect();
        }
        let evicted = if self.run.info.archive { Lack::Unarchived } else { Lack::Evicted };
        let gaps = attempt.archived.iter().flat_map(|archived| archived.gaps.iter().copied());
        (gaps.chain(attempt.evicted).map(evicted))
            .chain(expired.map(Lack::Expired))
            .chain(attempt.lost.iter().copied().map(Lack::Unrecorded))
            .chain(attempt.skipped.iter().copied().map(Lack::Paused))
            .chain(before)
            .collect()
    }

    /// Whether no tuple can have passed between those that `told` tell of and `attempt`'s first,
    /// unless it was given again.
    fn follows_on(&self, attempt: &ProbeState, told: &[&ProbeState]) -> bool {
        let known: Vec<&ProbeState> = self.snapshot.probes.values().collect();
        let Some(last) = latest_before(attempt, &known, |_| true) else {
            let is_fresh = attempt.restored_from.is_none() && !self.run.was_restored(self.snapshot);
            return is_fresh
                && !known.iter().any(|earlier| attempt.follows(earlier))
                && (self.run.info.batch || self.failed_to_start(0..attempt.id.attempt));
        };
        let is_whole = |earlier: &&ProbeState| {
            let reached = earlier.progress.epoch.max(earlier.restored_from.unwrap_or(0));
            // An attempt that nobody has heard of may have taken the checkpoint.
            let is_last = earlier.has_finished() || attempt.restored_from <= Some(reached);
            told.iter().any(|told| told.id == earlier.id && told.ended)
                && is_last
                && self.failed_to_start(earlier.id.attempt.saturating_add(1)..attempt.id.attempt)
        };
        let is_replayed = self.is_rewound(attempt)
            && attempt.restored_from.is_none_or(|checkpoint| all_took(attempt, checkpoint, told));
        is_replayed || last.iter().all(is_whole)
    }

    /// Whether each of these attempts is known to have been ended by an exception as it started. A
    /// task that is cancelled for that writes its history if it has any, so silence means no tuple.
    fn failed_to_start(&self, mut attempts: std::ops::Range<u32>) -> bool {
        attempts.all(|number| {
            self.snapshot.failures.iter().any(|failure| {
                failure.is_fatal
                    && failure.attempt == number
                    && failure.thrown_at.saturating_sub(failure.started_at) < START_MILLIS
            })
        })
    }

    /// The last timestamp that a tuple may have had which passed before `attempt` began. Where
    /// their times were not seen, that is the later of the newest that was and the wall clock.
    fn reach_before(&self, attempt: &ProbeState) -> i64 {
        let all = || self.snapshot.probes.values();
        let earlier = || {
            let is_earlier = |other: &&ProbeState| other.id.started_at < attempt.id.started_at;
            all().filter(|other| other.id.input == attempt.id.input).filter(is_earlier)
        };
        let seen = earlier().filter_map(ProbeState::furthest).max();
        let unseen = earlier().chain([attempt]).filter_map(|each| self.unseen_before(each)).max();
        let inherited = self.run.ancestry.newest.get(&attempt.id.input).copied();
        seen.max(unseen).max(inherited).unwrap_or(i64::MIN)
    }

    /// The same for all that the run's attempts have had at an input, if all have been heard from
    /// and have told of the time up to `checkpoint`.
    pub(super) fn reach_until(&self, input: InputId, checkpoint: u64) -> Option<i64> {
        let has_told = |probe: &ProbeState| probe.took(checkpoint) || probe.has_finished();
        let subtasks = self.snapshot.subtasks(&self.run.graph, input).into_iter();
        let reaches = subtasks.map(|probe| {
            let probe = probe.filter(|probe| has_told(probe))?;
            Some(self.reach_before(probe).max(probe.furthest().unwrap_or(i64::MIN)))
        });
        reaches.collect::<Option<Vec<_>>>()?.into_iter().max()
    }

    /// How far the tuples may reach that came just before `attempt`, if their times were not seen.
    fn unseen_before(&self, attempt: &ProbeState) -> Option<i64> {
        let known: Vec<&ProbeState> = self.snapshot.probes.values().collect();
        if self.follows_on(attempt, &known) {
            return None;
        }
        let inherited = self.run.ancestry.reach.get(&attempt.id.input);
        if let Some(reach) = inherited.filter(|_| self.snapshot.is_first(attempt)) {
            return Some(*reach);
        }
        // Event time may be ahead of the wall clock, which the first tuples after the gap show.
        let started_together = known.iter().filter(|probe| {
            probe.id.attempt == attempt.id.attempt
                && probe.id.started_at.abs_diff(attempt.id.started_at) < DEPLOYMENT_MILLIS
        });
        let resumed_at = started_together.filter_map(|probe| probe.progress.began_at).min();
        resumed_at.max(Some(attempt.id.started_at))
    }
}

/// Of `among`, the best by `rank` and then the latest of the attempts that `attempt` went on from:
/// one, or after rescaling one for each subtask that there was. `None` unless they are all there.
fn latest_before<'a>(
    attempt: &ProbeState,
    among: &[&'a ProbeState],
    rank: impl Fn(&ProbeState) -> bool,
) -> Option<Vec<&'a ProbeState>> {
    let mut earlier: Vec<&ProbeState> =
        among.iter().copied().filter(|earlier| attempt.follows(earlier)).collect();
    earlier.sort_by_key(|earlier| (rank(earlier), earlier.id.started_at, earlier.id.attempt));
    let parallelism = earlier.last()?.parallelism;
    let by_subtask: BTreeMap<u32, &ProbeState> = (earlier.into_iter())
        .filter(|earlier| earlier.parallelism == parallelism)
        .map(|earlier| (earlier.id.subtask, earlier))
        .collect();
    (parallelism == attempt.parallelism || by_subtask.len() == parallelism as usize)
        .then(|| by_subtask.into_values().collect())
}

/// Whether those whose state at `checkpoint` went to `attempt` have all told what came before it.
fn all_took(attempt: &ProbeState, checkpoint: u64, told: &[&ProbeState]) -> bool {
    let took = |earlier: &ProbeState| {
        earlier.took(checkpoint)
            || earlier.has_finished() && earlier.restored_from < Some(checkpoint)
    };
    latest_before(attempt, told, took).is_some_and(|all| all.into_iter().all(took))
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

impl ProbeState {
    /// The latest time that it has seen, or may have given to a tuple.
    fn furthest(&self) -> Option<i64> {
        let watermark = self.progress.watermark.filter(|at| *at != END_OF_TIME);
        self.progress.newest.max(watermark).max(self.progress.clock)
    }
}
