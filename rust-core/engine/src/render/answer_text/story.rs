//! A key's story, and the point in it that accounts for the result.

use serde::Serialize;

use super::because::Told;
use super::pattern::PatternText;
use super::{Page, steps};
use crate::explain::answer::because::Grade;
use crate::explain::answer::decision::{Decision, Group};
use crate::explain::answer::passed_over::PassedOver;
use crate::explain::answer::past::{Past, Place};
use crate::explain::answer::pattern::Lead;
use crate::explain::answer::step::{Operand, SiteKind, Step};
use crate::explain::answer::story::{Call, Story};
use crate::explain::answer::turn::Point;
use crate::explain::answer::{Finding, Row};
use crate::lang::batch::Reason;
use crate::lang::time::format_duration;
use crate::lang::wording::{capitalised, counted, grouped};

pub(super) const MOMENTS_TOLD: usize = 8;
const STEPS_TOLD: usize = 8;
const GROUPS_TOLD: usize = 3;

/// One call in a story.
#[derive(Clone, Serialize)]
pub(in crate::render) struct Moment {
    /// The tuple that came, the timer that fired, or how many calls are left out there.
    pub(super) heading: String,
    pub(super) steps: Vec<Line>,
}

#[derive(Clone, Serialize)]
pub(super) struct Line {
    pub(super) text: String,
    /// The number of its line in the user's code, with the file.
    pub(super) at: Option<String>,
    pub(super) decides: bool,
}

impl Moment {
    pub(super) fn bare(heading: String) -> Moment {
        Moment { heading, steps: vec![] }
    }

    pub(super) fn into_lines(self) -> impl Iterator<Item = String> {
        let steps = self.steps.into_iter().map(|Line { text, at, decides }| {
            format!(
                "     {} {text}{}",
                if decides { ">" } else { " " },
                at.map(|at| format!("   ({at})")).unwrap_or_default()
            )
        });
        [self.heading].into_iter().chain(steps)
    }
}

/// To the second, unless it is shorter than one.
fn roughly(millis: i64) -> String {
    format_duration(if millis < 1000 { millis.max(0) } else { (millis + 500) / 1000 * 1000 })
}

/// The positions of what is told of so many: those that matter, and then the first and the last.
fn chosen(count: usize, mut matter: Vec<usize>, fillers: &[usize]) -> Vec<usize> {
    let from_both_ends =
        (0..fillers.len()).flat_map(|at| [fillers[at], fillers[fillers.len() - 1 - at]]);
    for at in from_both_ends.chain(0..count) {
        if matter.len() < MOMENTS_TOLD && !matter.contains(&at) {
            matter.push(at);
        }
    }
    matter.sort_unstable();
    matter.dedup();
    matter
}

impl Page<'_> {
    /// A row, with the side that it came to or left by.
    pub(super) fn fact(&self, sides: &[Finding], row: &Row) -> String {
        let side = sides.iter().find(|it| it.input == row.input).and_then(|it| it.side.as_deref());
        self.keyed_sample(side.unwrap_or("in"), row)
    }

    pub(super) fn story(&self, story: &Story) -> Vec<Moment> {
        if let Some(matching) = story.matching() {
            return PatternText { page: self, matching }.moments();
        }
        let all = if story.calls.is_empty() { story.rows.len() } else { story.calls.len() };
        let point = story.turn.as_ref().map(|turn| &turn.point);
        let own: Vec<usize> = (0..all)
            .filter(|at| {
                story.calls.get(*at).is_none_or(|it| it.is_of_the_record || it.came.is_none())
            })
            .collect();
        let told = chosen(all, point.map(Point::calls).unwrap_or_default(), &own);
        let mut moments: Vec<Moment> = (told.iter())
            .map(|at| match story.calls.get(*at) {
                Some(call) => self.moment(
                    story,
                    call,
                    point.filter(|it| it.calls().first() == Some(at)).and_then(Point::step),
                ),
                None => Moment::bare(self.fact(&story.sides, &story.rows[*at])),
            })
            .collect();
        let counted: u64 =
            [Reason::Seen, Reason::Emitted, Reason::Aside].map(|it| story.count(it)).iter().sum();
        let left_out = counted.saturating_sub(story.rows.len() as u64) + (all - told.len()) as u64;
        moments.extend(
            (left_out > 0)
                .then(|| Moment::bare(format!("({} more are left out)", grouped(left_out)))),
        );
        let held = story.held.iter().take(GROUPS_TOLD).flat_map(|row| {
            let word = if row.recorded_as == Reason::Held { "holds" } else { "lost" };
            row.steps.iter().map(move |step| {
                Moment::bare(format!("{word:5}  {}", steps::held(step, self.zone)))
            })
        });
        moments.into_iter().chain(held).collect()
    }

    fn moment(&self, story: &Story, call: &Call, deciding: Option<&Step>) -> Moment {
        let all = call.steps();
        let fired = all.first().filter(|it| it.is(SiteKind::TimerFired));
        let mut gave = call.gave.iter().map(|row| self.fact(&story.sides, row));
        let heading = match (&call.came, fired, &call.acted) {
            (Some(row), ..) => self.fact(&story.sides, row),
            (None, Some(step), _) => format!("timer  {} fired", steps::timer(step, self.zone)),
            (None, None, Some(_)) if !story.first().relations.groups() => {
                "call   for a record that is not available, such as a broadcast record".into()
            }
            (None, None, Some(row)) => format!("call   {}", self.tuple(&row.tuple)),
            (None, None, None) => gave.next().unwrap_or_default(),
        };
        let decider = all.iter().rposition(|step| Some(step) == deciding);
        let lines = (usize::from(fired.is_some())..all.len()).filter_map(|at| {
            Some(Line {
                text: steps::told(all, at, self.zone)?,
                at: all[at].site.at.clone(),
                decides: Some(at) == decider,
            })
        });
        let mut lines: Vec<Line> = lines
            .enumerate()
            .filter(|(at, line)| *at < STEPS_TOLD || line.decides)
            .map(|it| it.1)
            .collect();
        lines.extend(gave.take(GROUPS_TOLD).map(|text| Line { text, at: None, decides: false }));
        Moment { heading, steps: lines }
    }

    /// A line for each line of code that decided, and the tuple that came nearest. There are none if
    /// no more than `told` calls were silent.
    pub(super) fn groups(&self, groups: &[Group], told: usize) -> Vec<String> {
        let has_range = |group: &Group| {
            group.ranges.iter().flatten().any(|(least, greatest)| least != greatest)
        };
        if groups.iter().all(|it| it.count == 1) && groups.len() <= told
            || matches!(groups, [only] if !has_range(only))
        {
            return vec![];
        }
        let mut lines: Vec<String> = (groups.iter().take(GROUPS_TOLD))
            .map(|group| {
                let place = group
                    .nearest
                    .step
                    .site
                    .at
                    .as_ref()
                    .map(|at| format!("{at}  "))
                    .unwrap_or_default();
                format!(
                    "{place}{}: {}",
                    counted(group.count, "time"),
                    steps::grouped_by(group, self.zone)
                )
            })
            .collect();
        let nearest = groups[0]
            .row
            .as_ref()
            .filter(|_| groups[0].count > 1 && groups[0].nearest.innermost().distance() < 1.0);
        lines
            .splice(1..1, nearest.map(|row| format!("  nearest miss: {}", self.tuple(&row.tuple))));
        lines.extend((groups.len() > GROUPS_TOLD).then(|| {
            format!("(other calls were decided at {} more lines)", groups.len() - GROUPS_TOLD)
        }));
        lines
    }

    /// Why a call gave nothing, with the state that it went by.
    pub(super) fn decision(
        &self,
        decision: &Decision,
        pasts: &[Past],
        story: Option<(&Story, usize)>,
    ) -> String {
        // That an object was there says little beside the test of its fields.
        let is_telling =
            |read: &Step| decision.note.is_none() || !matches!(read.second, Operand::Object(_));
        let reads = decision.reads.iter().enumerate().filter(|(_, it)| is_telling(&it.0)).map(
            |(at, (read, size))| {
                let plain = steps::read(read, *size, self.zone);
                match pasts.get(at).zip(story) {
                    Some((past, (story, reader))) => {
                        self.past(plain, read, past, &story.calls, reader)
                    }
                    None => plain,
                }
            },
        );
        let mut clauses: Vec<String> =
            [steps::decided(decision, self.zone)].into_iter().chain(reads).collect();
        clauses.dedup();
        clauses[1..].iter_mut().for_each(|read| *read = capitalised(read));
        clauses.join(". ")
    }

    fn past(
        &self,
        plain: String,
        read: &Step,
        past: &Past,
        calls: &[Call],
        reader: usize,
    ) -> String {
        let by = |(call, step): &Place| {
            let who = if calls[*call].has(SiteKind::TimerFired) {
                "a timer"
            } else if *call == reader {
                "the same call"
            } else {
                "an earlier record"
            };
            format!("{who}, at {}", steps::line(step, Some(read)))
        };
        let ttl = read.site.state.as_ref().and_then(|it| it.ttl).map(format_duration);
        match (past, ttl) {
            (Past::Written(place), _) => format!("{plain}, last written by {}", by(place)),
            (Past::Cleared(place), _) => format!("{plain}: it had been cleared by {}", by(place)),
            (Past::Expired((_, touch), age), ttl) => format!(
                "{} had expired: it was {} {} before, and its TTL is {}",
                steps::state(read, self.zone),
                if touch.is(SiteKind::Read) { "last read" } else { "written" },
                roughly(*age),
                ttl.unwrap_or_default()
            ),
            (Past::WrittenLater((call, write)), _) => {
                let after = calls[*call]
                    .clock()
                    .zip(calls[reader].clock())
                    .map_or(0, |(then, now)| then - now);
                let what = match calls[*call].row().own_key() {
                    None if read.site.state.as_ref().is_some_and(|it| it.is_shared) => {
                        "this record came before the first broadcast, which wrote the state"
                    }
                    _ => "it was first written",
                };
                format!(
                    "{plain}: {what} {} later, at {}",
                    roughly(after),
                    steps::line(write, Some(read))
                )
            }
            (Past::NeverWritten, _)
                if calls[reader]
                    .steps()
                    .iter()
                    .any(|it| it.is(SiteKind::Write) && it.site.state == read.site.state) =>
            {
                format!("{plain}: nothing had written it before")
            }
            (Past::NeverWritten, _) => format!("{plain}: it was never written"),
            (Past::Unknown, Some(ttl)) if read.found_nothing() == Some(true) => {
                format!("{plain}, and its TTL is {ttl}")
            }
            (Past::Unknown, _) => plain,
        }
    }

    /// The point, as a clause that follows the operator's name and what it had.
    pub(super) fn point(&self, story: &Story, point: &Point) -> String {
        match point {
            Point::Pending(step, _) => {
                let verb = match step.site.kind {
                    SiteKind::Count => "is filling",
                    SiteKind::Window => "has not yet closed",
                    _ => "is waiting for",
                };
                format!("it {verb} {}", steps::held(step, self.zone))
            }
            Point::Abandoned(all, _) => {
                let what = steps::held(&all[0], self.zone);
                match all.iter().any(|step| step.is(SiteKind::Discarded)) {
                    true => format!("it discarded {what}, which its trigger did not fire then"),
                    false => format!(
                        "{what} was still pending when the input ended, and Flink discarded it"
                    ),
                }
            }
            Point::Decided { call, decision, pasts } => {
                let when = if story.calls[*call].has(SiteKind::TimerFired) {
                    "when its timer fired, "
                } else if story.first().relations.groups() {
                    "its trigger did not fire: "
                } else {
                    ""
                };
                format!("{when}{}", self.decision(decision, pasts, Some((story, *call))))
            }
            Point::NoTimer { call, decision, pasts } => format!(
                "it set no timer, because {}",
                self.decision(decision, pasts, Some((story, *call)))
            ),
            Point::Pattern(matching) => PatternText { page: self, matching }.clause(),
            Point::Deleted((_, step), test) => {
                let test = test.as_ref().map(|it| {
                    format!(
                        ", because at {} {}",
                        steps::line(&it.step, Some(step)),
                        steps::decided(it, self.zone)
                    )
                });
                format!("it deleted {}{}", steps::timer(step, self.zone), test.unwrap_or_default())
            }
        }
    }

    pub(super) fn kept(&self, story: &Story) -> Told {
        let first = story.first();
        let [taken, given, aside] =
            [Reason::Seen, Reason::Emitted, Reason::Aside].map(|it| story.count(it));
        let by_broadcast =
            story.sides.iter().filter(|side| side.is_broadcast && story.key.is_some());
        let taken =
            taken - by_broadcast.filter_map(|side| side.reasons.get(&Reason::Seen)).sum::<u64>();
        let subject = match (&story.key, self.answer.conditions.first()) {
            (Some(key), _) => format!("with the key {}", super::rows::key(key)),
            (None, Some(first)) => format!("with {}", first.text),
            (None, None) => "that could lead to the result".into(),
        };
        let point = story.turn.as_ref().map(|turn| &turn.point);
        let pattern = story.matching().map(|matching| PatternText { page: self, matching });
        let is_pending = matches!(point, Some(Point::Pending(..)))
            || pattern.as_ref().is_some_and(|it| it.kind() == "waiting");
        let them = if taken == 1 { "it" } else { "them" };
        let outcome = match (given, aside) {
            _ if story
                .matching()
                .is_some_and(|it| it.has_given || matches!(it.lead, Lead::OutOfRange(..))) =>
            {
                "emitted results, but not the one that you asked for".into()
            }
            (0, 0) if is_pending => format!("has emitted nothing for {them} yet"),
            (0, 0) => format!("emitted nothing for {them}"),
            (0, aside) => format!("emitted only {} to side outputs", counted(aside, "record")),
            (given, _) if story.turn.as_ref().is_some_and(|it| it.is_conclusive) && !is_pending => {
                format!(
                    "emitted {}, but nothing where this result was due",
                    counted(given, "record")
                )
            }
            (given, _) => {
                format!("emitted {}, which led to no such result", counted(given, "record"))
            }
        };
        let opening = match first.relations.groups() {
            _ if story.is_of_any_record => {
                format!(
                    "{} received {}, and emitted no such result",
                    first.operator,
                    counted(taken, "record")
                )
            }
            true => format!("{} received records {subject}", first.operator),
            false => format!(
                "{} received {} {subject}, and {outcome}",
                first.operator,
                counted(taken, "record")
            ),
        };
        let why = point.map(|point| match point {
            Point::Decided { decision, .. } => {
                steps::as_a_sentence(&self.point(story, point), decision)
            }
            _ => capitalised(&self.point(story, point)),
        });
        let sentence = why.map_or(opening.clone(), |why| format!("{opening}. {why}"));

        if let Some(pattern) = pattern {
            let grade = match pattern.matching {
                it if it.is_certain() => Grade::Proven,
                it if it.is_a_guess => Grade::Possible,
                _ => Grade::Likely,
            };
            let told =
                Told::new(pattern.kind(), grade, [vec![sentence], pattern.evidence()].concat());
            return Told {
                story: pattern.moments(),
                stages: pattern.matching.tallies(),
                ..told.at(&first.operator, &pattern.location().or(first.location.clone()))
            };
        }
        let lines = [sentence].into_iter().chain(self.groups(&story.groups, MOMENTS_TOLD));
        let kind = match point {
            Some(Point::Pending(..)) => "waiting",
            Some(Point::Abandoned(..)) => "abandoned",
            _ => "no_output",
        };
        let location = point.and_then(Point::step).and_then(|step| step.site.at.clone());
        let told = Told::new(kind, Grade::Likely, lines.collect());
        Told {
            story: self.story(story),
            ..told.at(&first.operator, &location.or(first.location.clone()))
        }
    }

    /// A sentence, and its evidence.
    pub(super) fn passed_over(&self, PassedOver { finding, is_the_record }: &PassedOver) -> Told {
        let best = &finding.groups[0];
        let count = finding.groups.iter().map(|it| it.count).sum();
        let what = counted(count, if finding.relations.groups() { "record" } else { "element" });
        let which =
            if *is_the_record { "that could have led to it" } else { "that may be unrelated" };
        let is_a_call = best.nearest.step.is(SiteKind::Call);
        let deed = if is_a_call {
            format!("has made calls for {}", counted(count, "record"))
        } else {
            format!("passed over {what}")
        };
        let why = steps::as_a_sentence(&self.decision(&best.nearest, &[], None), &best.nearest);
        let sentence = format!("{} {deed} {which}. {why}", finding.at);
        let tuple = best.row.iter().map(|row| self.tuple(&row.tuple));
        let lines = [sentence].into_iter().chain(tuple).chain(self.groups(&finding.groups, 1));
        let grade = if *is_the_record { Grade::Likely } else { Grade::Possible };
        let location = best.nearest.step.site.at.clone().or(finding.location.clone());
        Told::new(if is_a_call { "waiting" } else { "passed_over" }, grade, lines.collect())
            .at(&finding.at, &location)
    }
}
