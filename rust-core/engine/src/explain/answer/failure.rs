//! The exceptions of a run, as causes.

use super::{Answer, Finding, Unwatched};
use crate::lang::time::Span;
use crate::model::graph::{Graph, InputId, OperatorId};
use crate::model::translate::{Role, Translated};
use crate::record::channel::{Failure, ProbeState, RunState, Snapshot};

/// An exception of one class from one place, however often it was thrown.
#[derive(Debug, Clone)]
pub struct Failed {
    /// The names of the operators that may have thrown it.
    pub at: Vec<String>,
    pub latest: Failure,
    pub first_thrown_at: i64,
    /// How many tasks it is known to have ended, or else how many it was thrown in.
    pub times: u64,
    /// How often the subtask has been started again since the run began.
    pub restarts: u32,
    /// Whether it was started again after the latest.
    pub has_restarted: bool,
    /// Whether the sources are known to have gone back to a checkpoint then.
    pub has_rewound: bool,
    /// Whether the tuple in hand had a time at which it could lead to such a result.
    fits_the_range: bool,
    /// Whether nothing has been heard of the job since just after the latest.
    is_last_word: bool,
}

/// How long a task may take from an exception to the last report of its operators.
const CLOSING_MILLIS: i64 = 2_000;

impl Answer {
    /// Whether a task has failed and has not been started again, and that may have cut off a result:
    /// one that was yet to come, or one of the tuple in hand, however late that was.
    pub(crate) fn is_down(&self) -> bool {
        let is_short = self.witnesses().any(Finding::is_short);
        let is_down = |failed: &Failed| {
            // A task's operators close before it tells that an exception has ended it.
            let may_be_fatal = self.run_state == RunState::Stopped && failed.is_last_word;
            (failed.latest.is_fatal || may_be_fatal)
                && !failed.has_restarted
                && (is_short || failed.fits_the_range)
        };
        self.run_state != RunState::Finished && self.failures.iter().any(is_down)
    }
}

impl Failed {
    /// Those that ended a task, which may stop any result, and then those that were thrown on the
    /// way to the results. The latest of each come first.
    pub(super) fn all(graph: &Graph, snapshot: &Snapshot, asked: &[Translated]) -> Vec<Failed> {
        let is_on_the_way = |failure: &Failure| {
            let inputs = failure.operators.iter().flat_map(|id| &graph.operators()[*id].inputs);
            inputs.map(|input| &asked[*input]).any(|at| at.role != Role::Elsewhere)
        };
        let mut failures: Vec<&Failure> = (snapshot.failures.iter())
            .filter(|failure| failure.operators.iter().all(|id| *id < graph.operators().len()))
            .filter(|failure| failure.is_fatal || is_on_the_way(failure))
            .collect();
        failures.sort_by_key(|failure| std::cmp::Reverse((failure.is_fatal, failure.thrown_at)));

        let mut all: Vec<Failed> = vec![];
        for failure in failures {
            match all.iter_mut().find(|known| known.is_like(failure)) {
                Some(known) => {
                    (known.times, known.first_thrown_at) = (known.times + 1, failure.thrown_at)
                }
                None => all.push(Failed::new(graph, snapshot, failure, asked)),
            }
        }
        all
    }

    fn new(graph: &Graph, snapshot: &Snapshot, failure: &Failure, asked: &[Translated]) -> Failed {
        let inputs = failure.operators.iter().flat_map(|id| &graph.operators()[*id].inputs);
        let mut on_the_way = inputs.map(|id| &asked[*id]).filter(|at| at.role != Role::Elsewhere);
        let subtask = failure.operators.first().map(|operator| (*operator, failure.subtask));
        let now = subtask.and_then(|subtask| snapshot.vitals.get(&subtask));
        Failed {
            at: failure.operators.iter().map(|id| graph.operators()[*id].name.clone()).collect(),
            latest: failure.clone(),
            first_thrown_at: failure.thrown_at,
            times: 1,
            fits_the_range: on_the_way.any(|at| failure.may_have_lost(at)),
            is_last_word: snapshot.heard_at.saturating_sub(failure.thrown_at) < CLOSING_MILLIS,
            has_rewound: snapshot.has_rewound_since(failure.thrown_at),
            restarts: now.map_or(0, |vitals| vitals.attempt).max(failure.attempt),
            has_restarted: now.is_some_and(|vitals| vitals.attempt > failure.attempt)
                || snapshot.deployments.iter().any(|later| later.started_at > failure.thrown_at),
        }
    }

    fn is_like(&self, other: &Failure) -> bool {
        let classes = |of: &Failure| -> Vec<String> {
            of.exceptions.iter().map(|exception| exception.class.clone()).collect()
        };
        let own = &self.latest;
        (&own.operators, &own.location, own.is_fatal)
            == (&other.operators, &other.location, other.is_fatal)
            && classes(own) == classes(other)
    }
}

impl Failure {
    /// Whether it came with a tuple of a time that matters at that input. Of the exceptions that
    /// are caught, only a subtask's first is known, so those may have come at any time.
    fn may_have_lost(&self, at: &Translated) -> bool {
        self.in_hand.as_ref().is_some_and(|in_hand| {
            let time = in_hand.rowtime.filter(|_| self.is_fatal);
            at.predicate.overlaps(time.map_or(Span::ALL, |time| Span { first: time, last: time }))
        })
    }
}

/// The operators upstream that may have lost a compatible tuple which no probe counts: by throwing,
/// or with the state that a failover discarded.
pub(super) fn losers(graph: &Graph, snapshot: &Snapshot, asked: &[Translated]) -> Vec<Unwatched> {
    let has_thrown = |id: OperatorId, input: InputId| {
        snapshot.failures.iter().filter(|failure| failure.operators == [id]).any(|failure| {
            failure.may_have_lost(&asked[input])
                && !(failure.is_fatal && snapshot.has_rewound_since(failure.thrown_at))
        })
    };
    let has_lost_state = |id: OperatorId, input: InputId| {
        let attempts = || snapshot.probes.values().filter(|probe| probe.id.input == input);
        let is_cut_short = |probe: &ProbeState| {
            probe.progress.newest.or(probe.progress.clock).is_some()
                && attempts().any(|later| later.follows(probe))
        };
        graph.operators()[id].relations.groups()
            && !snapshot.sources_rewind()
            && attempts().any(is_cut_short)
    };
    let operators = graph.operators().iter().enumerate().filter_map(|(id, operator)| {
        let upstream = || operator.inputs.iter().filter(|at| asked[**at].role == Role::Upstream);
        let may_drop = if upstream().any(|input| has_thrown(id, *input)) {
            "a record by throwing an exception"
        } else if upstream().any(|input| has_lost_state(id, *input)) {
            "what a failover took out of its state, unless the source emitted it again"
        } else {
            return None;
        };
        let name = operator.name.clone();
        Some(Unwatched {
            name,
            kind_name: operator.kind_name,
            may_drop: may_drop.into(),
            location: graph.details(id).location.clone(),
            is_traced: false,
            refusal: None,
            is_keyed: false,
            counts: None,
        })
    });
    operators.collect()
}
