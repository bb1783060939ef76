//! The exceptions of a run, as causes.

use serde_json::{Value as Json, json};

use super::{Answer, Unwatched};
use crate::channel::{Failure, RunState, Snapshot};
use crate::graph::Graph;
use crate::time::Span;
use crate::translate::{Role, Translated};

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
}

impl Answer {
    /// Whether a task has failed and has not been started again, so that any result may be cut off.
    pub(super) fn is_down(&self) -> bool {
        let is_down = |failed: &Failed| failed.latest.is_fatal && !failed.has_restarted;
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
                None => all.push(Failed::new(graph, snapshot, failure)),
            }
        }
        all
    }

    fn new(graph: &Graph, snapshot: &Snapshot, failure: &Failure) -> Failed {
        let subtask = failure.operators.first().map(|operator| (*operator, failure.subtask));
        let now = subtask.and_then(|subtask| snapshot.vitals.get(&subtask));
        Failed {
            at: failure.operators.iter().map(|id| graph.operators()[*id].name.clone()).collect(),
            latest: failure.clone(),
            first_thrown_at: failure.thrown_at,
            times: 1,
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

    pub(super) fn to_json(&self) -> Json {
        let Failure { subtask, is_fatal, exceptions, location, in_hand, thrown_at, .. } =
            &self.latest;
        json!({
            "at": self.at,
            "subtask": subtask,
            "fatal": is_fatal,
            "in_routing": self.latest.is_in_routing,
            "exceptions": exceptions,
            "location": location,
            "rowtime": in_hand.as_ref().and_then(|in_hand| in_hand.rowtime),
            "tuple": in_hand.as_ref().map(|in_hand| &in_hand.tuple),
            "first_thrown_at": self.first_thrown_at,
            "thrown_at": thrown_at,
            "times": self.times,
            "restarts": self.restarts,
        })
    }
}

/// The operators upstream that may have lost a compatible tuple by throwing, which no probe counts.
/// Of the exceptions that are caught, only a subtask's first is known.
pub(super) fn throwers(graph: &Graph, snapshot: &Snapshot, asked: &[Translated]) -> Vec<Unwatched> {
    let may_have_lost = |failure: &Failure, at: &Translated| {
        let time = failure.in_hand.as_ref().and_then(|in_hand| in_hand.rowtime);
        let span = time.filter(|_| failure.is_fatal).map(|time| Span { first: time, last: time });
        at.role == Role::Upstream
            && failure.in_hand.is_some()
            && !(failure.is_fatal && snapshot.has_rewound_since(failure.thrown_at))
            && at.predicate.overlaps(span.unwrap_or(Span::ALL))
    };
    let operators = graph.operators().iter().enumerate().filter(|(id, operator)| {
        let mut own = snapshot.failures.iter().filter(|failure| failure.operators == [*id]);
        own.any(|failure| operator.inputs.iter().any(|at| may_have_lost(failure, &asked[*at])))
    });
    operators
        .map(|(_, operator)| Unwatched {
            name: operator.name.clone(),
            kind: operator.kind,
            may_drop: "a tuple by throwing".into(),
            counts: None,
        })
        .collect()
}
