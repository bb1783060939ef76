//! Chooses the one cause that leads an answer.

use serde::Serialize;

use super::Lack;
use super::hints::Hint;
use super::likely::Likely;
use super::near::{Fate, Near};
use super::passed_over::PassedOver;
use super::sql::TakenBack;
use super::step::SiteKind;
use super::story::Story;
use super::turn::{Point, Turn};
use super::waiting::{Cause, Waiting};
use super::{Answer, Failed, Finding, Intake, Pending, Unwatched, Verdict};
use crate::explain::check::Never;
use crate::explain::find::Found;
use crate::lang::batch::Reason;
use crate::lang::value::Value;
use crate::model::translate::{Precision, Role};

/// How much a piece of evidence is worth, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Grade {
    /// It follows from the job's code, from what was declared, or from Flink's own state.
    Proven,
    /// The question's names and values were found in recorded tuples.
    Likely,
    /// Only its time and its place in the graph speak for it.
    Possible,
}

/// How much an answer says of why a result is missing, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharpness {
    /// It shows where the record was lost.
    RecordLost,
    /// It has some other cause.
    Looser,
    /// The result is there.
    NotMissing,
}

/// Dropped tuples that may account for the result.
#[derive(Clone, Copy)]
pub(crate) struct Suspect<'a> {
    pub(crate) finding: &'a Finding,
    /// How they were found, unless that was by a mapping.
    pub(crate) likely: Option<&'a Likely>,
}

impl Suspect<'_> {
    pub(crate) fn grade(self) -> Grade {
        match (self.likely, self.finding.translated.precision) {
            (Some(_), _) => Grade::Likely,
            (None, Precision::None) => Grade::Possible,
            (None, _) => Grade::Proven,
        }
    }
}

/// A side output on the way that is read from an operator which sends nothing to it.
#[derive(Debug, Clone)]
pub(crate) struct Misplaced {
    pub(crate) tag: String,
    pub(crate) read_from: String,
    pub(crate) location: Option<String>,
    /// The operator that was seen to send tuples to that tag.
    pub(crate) sent_by: Option<String>,
}

/// The one thing that best accounts for the verdict.
#[derive(Clone, Copy)]
pub(crate) enum Because<'a> {
    /// The result is there, and no reader can see it.
    Invisible(&'a Pending),
    /// The question contradicts itself.
    Unsatisfiable,
    Never(&'a Never),
    Failed(&'a Failed),
    Dropped(Suspect<'a>),
    TakenBack(&'a TakenBack),
    Misplaced(&'a Misplaced),
    /// A keyed operator had the record, and gave no such result.
    Kept(&'a Story),
    PassedOver(&'a PassedOver),
    Waiting(&'a Waiting),
    Hint(&'a Hint),
    Near(&'a Near),
    /// A source's decoder skips messages.
    Skipped(&'a Intake),
    /// The job that writes this topic lost it.
    Upstream(&'a str, &'a Found),
    Unwatched(&'a Unwatched),
    /// A gap, or a value that is not known, hides it.
    Unseen,
    NeverCame,
}

impl Unwatched {
    /// Whether its counts leave room for a loss.
    pub(crate) fn may_have_lost(&self) -> bool {
        self.counts.is_none_or(|(taken, given)| given < taken)
    }
}

impl Answer {
    /// Whether a search for the record has shown a finding's tuples to be others.
    pub(crate) fn is_unrelated(&self, finding: &Finding) -> bool {
        let by_id = || self.conditions.iter().filter(|it| it.is_of_an_id());
        let rests_on_no_id =
            by_id().next().is_some() && by_id().all(|it| it.is_ignored_by(&finding.translated));
        self.trail.cleared.contains(&finding.input)
            && (finding.translated.precision == Precision::None
                || finding.certain == 0
                || rests_on_no_id)
    }

    /// The drops that may account for it, the best first. Where a search has found the record among
    /// an input's drops, those tuples stand for the input.
    pub(crate) fn suspects(&self) -> Vec<Suspect<'_>> {
        let likely =
            self.trail.drops.iter().map(|it| Suspect { finding: &it.finding, likely: Some(it) });
        let is_narrowed =
            |finding: &Finding| self.trail.drops.iter().any(|it| it.finding.input == finding.input);
        let rest = self.findings.iter().filter(|it| {
            it.translated.role == Role::Upstream
                && it.count > 0
                && !is_narrowed(it)
                && !self.is_unrelated(it)
        });
        let mut all: Vec<_> =
            rest.map(|finding| Suspect { finding, likely: None }).chain(likely).collect();
        all.sort_by_key(|suspect| {
            let (is_blind, ignored, is_futile, distance) = suspect.finding.rank();
            let unchecked = match suspect.likely {
                Some(likely) => usize::from(!likely.is_by_name),
                None => 2 * ignored,
            };
            let is_blind = is_blind && suspect.likely.is_none();
            (
                is_blind,
                suspect.finding.came_another_way,
                self.trail.bereft.contains(&suspect.finding.input),
                unchecked,
                is_futile,
                distance,
                suspect.grade(),
                suspect.finding.groups.first().map(|group| group.nearest.rank()),
            )
        });
        all
    }

    /// The best of them, if more than its time speaks for it.
    pub(crate) fn sharpest(&self) -> Option<Suspect<'_>> {
        let is_no_cause =
            |input| self.trail.harmless.contains(input) || self.trail.bereft.contains(input);
        let first = self.suspects().into_iter().find(|it| !is_no_cause(&it.finding.input));
        first.filter(|it| it.grade() != Grade::Possible && !it.finding.came_another_way)
    }

    /// Whether the result would not be there yet, even if those tuples had not been dropped.
    fn would_still_wait(&self, waiting: &Waiting, dropped: &Finding) -> bool {
        let is_ahead = |watermark| {
            dropped.keeps_its_time
                && dropped.late.is_none()
                && dropped.samples.iter().all(|row| row.tuple.rowtime > Some(watermark))
        };
        let is_stalled =
            !matches!(waiting.cause, Cause::InProgress | Cause::StillOpen | Cause::Batch);
        let is_by_id =
            self.conditions.iter().any(|it| it.is_of_an_id()) && self.computing.is_empty();
        waiting.open.is_some()
            && waiting.is_for_watermark()
            && is_stalled
            && !is_by_id
            && waiting.watermark.is_none_or(is_ahead)
    }

    /// Whether it was thrown on the tuple that the question is about.
    pub(crate) fn holds_the_record(&self, failed: &Failed) -> bool {
        let in_hand = failed.latest.in_hand.as_ref().map(|it| Value::from_untyped_json(&it.tuple));
        in_hand.zip(self.conditions.first()).is_some_and(|(tuple, first)| first.is_shown_by(&tuple))
    }

    /// `None` if the result is there, and can be seen.
    pub(crate) fn because(&self) -> Option<Because<'_>> {
        if self.verdict() == Verdict::Met {
            return self.pending.as_ref().map(Because::Invisible);
        }
        if self.is_unsatisfiable {
            return Some(Because::Unsatisfiable);
        }
        if self.witnesses().any(|it| it.changes.is_some() && it.count > 0) {
            return Some(Because::Unseen);
        }
        Some(self.hard_cause().or_else(|| self.soft_cause()).unwrap_or(Because::NeverCame))
    }

    /// Something that happened to the record, or that keeps every such result from coming.
    fn hard_cause(&self) -> Option<Because<'_>> {
        let waiting = self.waiting.as_ref().filter(|_| self.outlook.is_open);
        let dropped = self
            .sharpest()
            .filter(|it| !waiting.is_some_and(|held| self.would_still_wait(held, it.finding)));
        let is_by_id = self.conditions.iter().any(|it| it.is_of_an_id());
        let on_the_record = self.failures.iter().find(|failed| self.holds_the_record(failed));
        let fatal =
            self.failures.iter().find(|it| it.latest.is_fatal && (self.is_down() || it.times > 1));
        let failed = on_the_record.or(fatal.filter(|_| dropped.is_none() || !is_by_id));
        // What dropped a later version of the row, or pushed it out, says more than that it went.
        let tells_why = |Suspect { finding, .. }: Suspect| {
            let is_pushed_out = |it| matches!(it, &Reason::Superseded | &Reason::Excluded);
            finding.changes.is_some() && finding.reasons.contains_key(&Reason::Filtered)
                || finding.reasons.keys().any(is_pushed_out)
        };
        let deleted = self.trail.deleted.as_ref().filter(|_| dropped.is_none());
        let taken_back =
            self.trail.taken_back.as_ref().filter(|_| !dropped.is_some_and(tells_why)).or(deleted);
        // A late tuple is only a sign of this one.
        let at_maximum = self.waiting.as_ref().filter(|it| it.cause == Cause::AtMaximum);
        (failed.map(Because::Failed))
            .or(self.misplaced.as_ref().filter(|_| self.is_cut_off).map(Because::Misplaced))
            .or(at_maximum
                .filter(|_| dropped.is_none_or(|it| it.finding.late.is_some()))
                .map(Because::Waiting))
            .or(taken_back.map(Because::TakenBack))
            .or(dropped.map(Because::Dropped))
            .or(self.never.as_ref().map(Because::Never))
    }

    fn soft_cause(&self) -> Option<Because<'_>> {
        let waiting = self.waiting.as_ref().filter(|_| self.outlook.is_open);
        let is_healthy = |it: &&Waiting| matches!(it.cause, Cause::InProgress | Cause::StillOpen);
        let near = self.trail.near.as_ref();
        // A subtask that has not answered may be in the middle of the very call.
        let is_heard = |story: &&Story| {
            !story
                .sides
                .iter()
                .flat_map(|side| &side.lacks)
                .any(|it| matches!(it, Lack::Silent { .. }))
        };
        let stories = || self.trail.stories.iter().filter(is_heard);
        let story = stories().rfind(|it| {
            it.count(Reason::Seen) > 0
                || it.turn.as_ref().is_some_and(|turn| !matches!(turn.point, Point::Pending(..)))
        });
        let is_decisive = |story: &&Story| match &story.turn {
            // What holds up the watermark says more, and so does the usual word on an open window.
            Some(Turn { point: Point::Pending(step, _), is_conclusive }) => {
                *is_conclusive
                    && waiting.is_some_and(|it| is_healthy(&it))
                    && (!step.is(SiteKind::Window) || step.site.gap.is_some())
            }
            Some(Turn { point: Point::Pattern(matching), is_conclusive }) => {
                *is_conclusive
                    && (!matching.awaits_watermark() || waiting.is_none_or(|it| is_healthy(&it)))
            }
            turn => turn.as_ref().is_some_and(|it| it.is_conclusive),
        };
        let passed_over = |is_the_record: bool| {
            self.trail
                .passed_over
                .iter()
                .rfind(|it| it.is_the_record == is_the_record)
                .map(Because::PassedOver)
        };
        let has_ended_there = |story: &&Story| {
            let is_open_there = |it: &Waiting| {
                it.open.as_ref().is_some_and(|open| open.at == story.first().operator)
            };
            !waiting.is_some_and(is_open_there)
                && story.count(Reason::Emitted) == 0
                && story.count(Reason::Seen) > 0
        };
        let is_uncertain = self.witnesses().any(|witness| witness.count > 0);
        let has_gaps = self.findings.iter().flat_map(|it| &it.lacks).any(|lack| !lack.is_a_stop());
        let is_told_apart = |it: &&Near| it.is_misspelt || it.fate == Fate::Elsewhere;
        let is_on_its_way = |name: &String| !self.trail.off_its_way.contains(name);
        let loser = (self.untraced().rev())
            .find(|it| it.may_have_lost() && !self.is_accounted_for(it) && is_on_its_way(&it.name));
        let suspect = self.suspects().into_iter().find(|it| is_on_its_way(&it.finding.at));
        let upstream =
            self.trail.upstream.as_ref().map(|(topic, found)| Because::Upstream(topic, found));
        (stories().rfind(is_decisive).or(story.filter(has_ended_there)).map(Because::Kept))
            .or(upstream)
            .or(near
                .filter(is_told_apart)
                .filter(|_| waiting.is_none_or(|it| is_healthy(&it)))
                .map(Because::Near))
            .or(self
                .hint
                .as_ref()
                .filter(|_| waiting.is_none_or(|it| it.open.is_none()))
                .map(Because::Hint))
            .or(near.filter(|it| self.has_got_past(waiting, it)).map(Because::Near))
            .or(waiting.map(Because::Waiting))
            .or(passed_over(true))
            .or(self
                .misplaced
                .as_ref()
                .filter(|_| self.trail.cleared.is_empty())
                .map(Because::Misplaced))
            .or(story
                .filter(|story| near.is_none_or(|it| it.may_be_the_work_of(story)))
                .map(Because::Kept))
            .or(near.map(Because::Near))
            .or((self.verdict() == Verdict::Unknown && (has_gaps || is_uncertain))
                .then_some(Because::Unseen))
            .or(self
                .intakes
                .iter()
                .find(|it| it.skipped > 0 && !self.has_read_skipped(it))
                .map(Because::Skipped))
            .or(self.failures.first().map(Because::Failed))
            .or(suspect.map(Because::Dropped))
            .or(passed_over(false))
            .or(loser.map(Because::Unwatched))
            .or((has_gaps || self.verdict() == Verdict::Unknown).then_some(Because::Unseen))
    }

    /// Whether the record has come through what is still open, with other values than were asked
    /// for, and nothing more is known to be held for it.
    fn has_got_past(&self, waiting: Option<&Waiting>, near: &Near) -> bool {
        let open = waiting.and_then(|it| it.open.as_ref());
        open.is_some_and(|open| near.has_passed.contains(&open.at))
            && self.conditions.first().is_some_and(|it| it.identifies() && !near.is_misspelt)
            && !near.differences.is_empty()
            && !self.trail.stories.iter().any(Story::may_go_on)
    }

    /// Whether all that an operator took and did not give was recorded, and holds no such record.
    fn is_accounted_for(&self, operator: &Unwatched) -> bool {
        let own = || self.findings.iter().filter(|finding| finding.operator == operator.name);
        let is_searched = operator.is_keyed && self.trail.has_searched_keyed;
        is_searched || own().any(|it| it.relations.computes() && self.is_unrelated(it))
    }

    /// Whether the messages that a source skipped are text, and were searched in vain.
    fn has_read_skipped(&self, source: &Intake) -> bool {
        let is_text = |row: &super::Row| {
            let mut is_text = true;
            crate::lang::likeness::visit(&row.tuple.attributes, &mut |part| {
                is_text &= *part.value != Value::Unknown
                    && !part.value.as_text().is_some_and(|it| it.contains(['\u{fffd}', '\0']));
            });
            is_text
        };
        let mut own = self.trail.skipped.iter().filter(|it| it.operator == source.at);
        own.any(|it| self.trail.cleared.contains(&it.input) && it.samples.iter().all(is_text))
    }

    /// How much it says of why a result is missing.
    pub fn sharpness(&self) -> Sharpness {
        match self.because() {
            Some(Because::Dropped(suspect)) if suspect.grade() != Grade::Possible => {
                Sharpness::RecordLost
            }
            Some(
                Because::Failed(_)
                | Because::Misplaced(_)
                | Because::Upstream(..)
                | Because::TakenBack(_),
            ) => Sharpness::RecordLost,
            Some(Because::Kept(story))
                if story.turn.as_ref().is_some_and(|it| it.is_conclusive) =>
            {
                Sharpness::RecordLost
            }
            Some(_) => Sharpness::Looser,
            None => Sharpness::NotMissing,
        }
    }

    /// Whether nothing in this job accounts for it, so that the job before its sources may.
    pub fn ends_at_sources(&self) -> bool {
        match self.because() {
            Some(Because::NeverCame | Because::Unwatched(_)) => true,
            Some(Because::Waiting(_)) => {
                self.trail.near.is_none()
                    && self.trail.stories.is_empty()
                    && self.sharpest().is_none()
            }
            _ => false,
        }
    }
}
