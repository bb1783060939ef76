//! Where each attempt ended, and how many got to each stage.

use serde::Serialize;

use super::Matching;
use super::attempt::{Attempt, Cause};
use crate::model::graph::pattern::Role;

/// What became of an attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Matched,
    /// It has a partial match, or one that is complete and held back.
    Open,
    Broken,
    Negated,
    TimedOut,
    /// A skip strategy discarded it.
    Discarded,
    /// Its end was not recorded.
    Unknown,
}

/// One stage, with the attempts that bear on the question.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct StageTally {
    pub(crate) name: String,
    pub(crate) is_negation: bool,
    /// How many had an event taken there, or stood there.
    pub(crate) reached: usize,
    /// How many ended there with no match.
    pub(crate) died: usize,
    pub(crate) waiting: usize,
}

impl Matching {
    /// Its outcome, and the stage at which it ended or waits.
    pub(crate) fn outcome(&self, attempt: &Attempt) -> (Outcome, Option<&str>) {
        let stages = &self.stages;
        let stage_at =
            |state| (stages.state(state).role != Role::Final).then(|| stages.stage_at(state));
        match (stages.best(&attempt.holds), &attempt.setback) {
            _ if attempt.has_matched => (Outcome::Matched, None),
            (Some(state), _) => (Outcome::Open, stage_at(state)),
            (_, Some(setback)) => match setback.cause {
                Cause::Broken(_) => (Outcome::Broken, stage_at(setback.from)),
                Cause::Negated(state) => (Outcome::Negated, Some(stages.state(state).stage())),
                Cause::TimedOut(_) => (Outcome::TimedOut, stage_at(setback.from)),
                Cause::Skipped(_) => (Outcome::Discarded, stage_at(setback.from)),
            },
            _ => (Outcome::Unknown, None),
        }
    }

    /// In the pattern's order.
    pub(crate) fn tallies(&self) -> Vec<StageTally> {
        let stages = self.stages.pattern.stages();
        let place = |name: &str| stages.iter().position(|state| state.stage() == name);
        let mut tallies: Vec<StageTally> = (stages.iter())
            .map(|state| StageTally {
                name: state.stage().into(),
                is_negation: state.role == Role::Stop,
                reached: 0,
                died: 0,
                waiting: 0,
            })
            .collect();
        for attempt in &self.attempts {
            let (outcome, stage) = self.outcome(attempt);
            let last = stage.and_then(place);
            let taken =
                attempt.taken.iter().filter_map(|it| place(self.stages.state(it.1).stage()));
            let furthest =
                if outcome == Outcome::Matched { None } else { taken.clone().chain(last).max() };
            for (at, tally) in tallies.iter_mut().enumerate() {
                let is_passed = tally.is_negation && (attempt.has_matched || Some(at) < furthest);
                let is_last = last == Some(at);
                tally.reached +=
                    usize::from(is_last || is_passed || taken.clone().any(|it| it == at));
                let waits = outcome == Outcome::Open && self.is_running;
                tally.waiting += usize::from(is_last && waits);
                tally.died += usize::from(is_last && !waits);
            }
        }
        tallies
    }
}
