//! The one sentence: how far the leading attempt got, and what ended it.

use super::PatternText;
use crate::explain::answer::pattern::attempt::{Attempt, Cause};
use crate::explain::answer::pattern::rejection::{Ground, Rejection};
use crate::explain::answer::pattern::{Lead, Next};
use crate::explain::answer::step::Move;
use crate::lang::time::format_duration;
use crate::lang::wording::{capitalised, grouped};
use crate::model::graph::pattern::{Role, StateId};
use crate::render::answer_text::steps;

impl PatternText<'_> {
    /// The lead, as a clause that follows the operator's name and what it had.
    pub(in crate::render::answer_text) fn clause(&self) -> String {
        let matching = self.matching;
        match &matching.lead {
            Lead::NotBegun(refused) => {
                let which = if matching.is_whole { "no event" } else { "no recorded event" };
                let start = matching.stages.pattern.start();
                let (zone, read) = (self.page.zone, matching.read);
                let from =
                    read.from().map(|it| format!(" from {}", zone.format(it))).unwrap_or_default();
                let to =
                    read.to().map(|it| format!(" until {}", zone.format(it))).unwrap_or_default();
                format!(
                    "{which}{from}{to} began a match, because {}",
                    self.refusals(refused, start)
                )
            }
            Lead::Late { event, state, fits, helps, attempt } => {
                let is_futile = !helps && matching.rows[*event].tuple.rowtime.is_some();
                let late = self.late(*event, *state, fits.is_some(), *attempt);
                late + if is_futile {
                    ". Even if it had come in time, it would not have made a match"
                } else {
                    ""
                }
            }
            Lead::Unsorted => format!(
                "{} to be sorted, since the pattern is offered an event only once the watermark has passed it",
                match matching.unsorted.len() {
                    1 => "1 event waits".into(),
                    count => format!("{} events wait", grouped(count as u64)),
                }
            ),
            Lead::Ended(at, next) => {
                let progress = self.progress(&matching.attempts[*at], self.setback(*at).from);
                format!("{progress}, but {}", self.ending(*at, *next))
            }
            Lead::Open(at, state) => self.open(&matching.attempts[*at], *state),
            Lead::Unselected(at, call, decision) => {
                let began = self.began(&matching.attempts[*at]);
                let is_a_match = matching.rows[*call].steps[0].site.made == Move::Selected;
                let why =
                    decision.as_ref().map(|it| format!(": {}", steps::decided(it, self.page.zone)));
                match (is_a_match, why) {
                    (true, None) if matching.wants_timeouts => {
                        format!("{began} was complete in time, so it did not time out")
                    }
                    (true, why) => format!(
                        "{began} was complete, but its function emitted nothing for it{}",
                        why.unwrap_or_default()
                    ),
                    (false, why) => format!(
                        "{began} timed out, but its function emitted nothing for the timeout{}",
                        why.unwrap_or_default()
                    ),
                }
            }
            Lead::OutOfRange(at, time) => format!(
                "{} emitted a result at {}, which is outside the range",
                self.began(&matching.attempts[*at]),
                self.page.zone.format(*time)
            ),
            Lead::Given(at) => format!("{} emitted a result", self.began(&matching.attempts[*at])),
        }
    }

    pub(super) fn began(&self, attempt: &Attempt) -> String {
        format!("the match that began at {}", self.page.zone.format(attempt.id.0))
    }

    /// How far an attempt had got when it stood in that state.
    fn progress(&self, attempt: &Attempt, state: StateId) -> String {
        let (stages, began) = (&self.matching.stages, self.began(attempt));
        let before =
            attempt.taken.iter().rfind(|it| stages.state(it.1).stage() != stages.stage_at(state));
        match (stages.count_at(state), before) {
            _ if stages.state(state).role == Role::Final => format!("{began} was complete"),
            (Some((had @ 1.., needed)), _) => format!(
                "{began} had {had} of the {needed} events that {} needs",
                self.awaited(state)
            ),
            (_, Some((_, last))) => format!("{began} got as far as {}", self.stage(*last)),
            _ => format!("{began} got to {}", self.awaited(state)),
        }
    }

    pub(super) fn ending(&self, attempt: usize, next: Option<Next>) -> String {
        let (stages, setback) = (&self.matching.stages, self.setback(attempt));
        let awaited = self.awaited(setback.from);
        match &setback.cause {
            Cause::Broken(Some(rejection @ Rejection { ground: Ground::Failed(_), state, .. }))
                if stages.is_strict(*state) =>
            {
                format!(
                    "{awaited} must take the very next event, and rejected {}: {}",
                    self.mention(setback.row),
                    self.ground(rejection)
                )
            }
            Cause::Broken(Some(rejection)) => format!(
                "{awaited} stopped waiting at {}: {}",
                self.mention(setback.row),
                self.ground(rejection)
            ),
            Cause::Broken(None) => {
                format!("it could neither take nor pass over {}", self.mention(setback.row))
            }
            Cause::Negated(state) => format!(
                "then came an event that {} forbids: {}",
                self.stage(*state),
                self.event(setback.row)
            ),
            Cause::Skipped(winner) => format!(
                "its skip strategy, {}, discarded it for {}",
                stages.pattern.skip.as_deref().unwrap_or_default(),
                winner.map_or("another match".into(), |it| format!(
                    "the match that began at {}",
                    self.page.zone.format(it.0)
                ))
            ),
            Cause::TimedOut(deadline) => {
                let ran_out = self.limit(&self.matching.attempts[attempt], setback.from, *deadline);
                let ran_out = format!("{ran_out} ran out at {}", self.page.zone.format(*deadline));
                match next {
                    _ if self.blames_refusal(attempt, next) => {
                        format!("{}. Then {ran_out}", self.refusals(&setback.refused, setback.from))
                    }
                    Some(next) => {
                        format!(
                            "{ran_out}. {}",
                            capitalised(&self.missed(next, *deadline, setback.from))
                        )
                    }
                    None => format!("{ran_out}, with no event for {awaited} by then"),
                }
            }
        }
    }

    /// The `within` that gives that deadline.
    fn limit(&self, attempt: &Attempt, state: StateId, deadline: i64) -> String {
        let stages = &self.matching.stages;
        let whole = stages.pattern.within.filter(|it| attempt.id.0.saturating_add(*it) == deadline);
        match (whole, stages.state(state).within) {
            (Some(length), _) => format!("its time (within {})", format_duration(length)),
            (None, Some(length)) => {
                format!("its time (within {} of the event before)", format_duration(length))
            }
            (None, None) => "its time".into(),
        }
    }

    pub(super) fn missed(&self, next: Next, deadline: i64, state: StateId) -> String {
        let which = format!(
            "the next event that {} {}",
            if next.is_sure { "fits" } else { "may fit" },
            self.awaited(state)
        );
        match self.time_of(next.event).saturating_sub(deadline) {
            0 => format!("{which} came at that very time, which is just too late"),
            by => format!("{which} came {} too late", format_duration(by)),
        }
    }

    fn open(&self, attempt: &Attempt, state: StateId) -> String {
        let (stages, began) = (&self.matching.stages, self.began(attempt));
        let last = attempt.taken.last().map(|it| self.time_of(it.0));
        let gap =
            last.zip(stages.state(state).within).map(|(time, length)| time.saturating_add(length));
        let deadline = stages
            .pattern
            .within
            .map(|it| attempt.id.0.saturating_add(it))
            .into_iter()
            .chain(gap)
            .min();
        let until =
            deadline.map(|it| format!(" until {}", self.page.zone.format(it))).unwrap_or_default();
        let (waits, then) = match self.matching.is_running {
            true => ("is waiting", ""),
            false => ("was still waiting", " when the job ended"),
        };
        let (progress, awaited) = (self.progress(attempt, state), self.awaited(state));
        match (stages.state(state).role, stages.awaited(state)) {
            (Role::Final, _) => format!(
                "{began} is complete, but its skip strategy, {}, holds it back while an earlier match is incomplete",
                stages.pattern.skip.as_deref().unwrap_or_default()
            ),
            (Role::Pending, _) => {
                format!("{progress}, and {waits}{until} for no event to fit {awaited}{then}")
            }
            (_, None) => format!(
                "{progress}, and {waits}{until} for a next event that does not fit {awaited}{then}"
            ),
            _ if attempt.refused.count == 0 => {
                format!("{progress}, and {waits}{until} for an event that fits {awaited}{then}")
            }
            _ => format!(
                "{progress}, and {waits}{until} for {awaited}{then}. The stage {}",
                self.refusals(&attempt.refused, state)
            ),
        }
    }

    fn late(&self, event: usize, state: StateId, is_sure: bool, attempt: Option<usize>) -> String {
        let row = &self.matching.rows[event];
        if row.tuple.rowtime.is_none() {
            let source = match &self.page.answer.intakes[..] {
                [only] => &only.at,
                _ => "its input",
            };
            return format!(
                "the pattern goes by event time, and {source} emits no timestamps or watermarks, so Flink dropped the events as late. Assign them with a WatermarkStrategy, or call inProcessingTime()"
            );
        }
        let place = match attempt {
            Some(at) => {
                format!("{} in {}", self.awaited(state), self.began(&self.matching.attempts[at]))
            }
            None => self.awaited(state),
        };
        let behind = match row.late_by {
            Some(by @ 1..) => format!("{} behind the watermark", format_duration(by)),
            _ => "stamped with the watermark itself".into(),
        };
        let fits = if is_sure { "fits" } else { "may fit" };
        format!("an event that {fits} {place} was late, {behind}, so the pattern never saw it")
    }
}
