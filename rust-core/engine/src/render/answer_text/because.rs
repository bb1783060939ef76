//! The one sentence of cause, and its evidence.

use super::rows::{fate, listed};
use super::story::Moment;
use super::{Page, counted, fix, grouped, reasons, sql, steps};
use crate::explain::answer::because::{Because, Grade, Misplaced, Suspect};
use crate::explain::answer::decision::Decision;
use crate::explain::answer::ends::Uncommitted;
use crate::explain::answer::near::{Fate, Near};
use crate::explain::answer::pattern::tally::StageTally;
use crate::explain::answer::{Finding, Row, Unwatched, Verdict};
use crate::explain::find::Found;
use crate::lang::batch::Reason;
use crate::lang::time::format_duration;
use crate::lang::wording::{attributes, brief, capitalised};
use crate::model::graph::InputId;

/// A cause in words.
#[derive(Clone)]
pub(in crate::render) struct Told {
    /// As JSON names it.
    pub(in crate::render) kind: String,
    /// The operator, or the input, that it lies at.
    pub(in crate::render) at: Option<String>,
    /// The finding that it is of.
    pub(in crate::render) input: Option<InputId>,
    pub(in crate::render) location: Option<String>,
    pub(in crate::render) grade: Grade,
    pub(in crate::render) text: String,
    pub(in crate::render) evidence: Vec<String>,
    pub(super) story: Vec<Moment>,
    /// Those of a pattern.
    pub(super) stages: Vec<StageTally>,
    /// That finding's marker.
    pub(in crate::render) marker: Option<&'static str>,
}

impl Told {
    /// The first of the `lines` is its sentence.
    pub(super) fn new(kind: &str, grade: Grade, mut lines: Vec<String>) -> Told {
        let mut text = if lines.is_empty() { String::new() } else { lines.remove(0) };
        if !text.ends_with(['.', ':']) {
            text.push('.');
        }
        Told {
            kind: kind.into(),
            at: None,
            input: None,
            location: None,
            grade,
            text,
            evidence: lines,
            story: vec![],
            stages: vec![],
            marker: None,
        }
    }

    pub(super) fn at(self, name: &str, location: &Option<String>) -> Told {
        Told { at: Some(name.into()), location: location.clone(), ..self }
    }

    fn of(self, finding: &Finding) -> Told {
        Told { input: Some(finding.input), ..self.at(&finding.at, &finding.location) }
    }
}

fn commonest_reason(finding: &Finding) -> Reason {
    finding
        .reasons
        .iter()
        .max_by_key(|(_, count)| **count)
        .map_or(Reason::Filtered, |(reason, _)| *reason)
}

/// What a source's decoder loses is not yet a record.
fn noun(finding: &Finding) -> &'static str {
    let is_raw = matches!(commonest_reason(finding), Reason::Skipped | Reason::Undecodable);
    if is_raw { "message" } else { sql::noun(finding) }
}

impl Page<'_> {
    pub(super) fn told(&self, because: Because) -> Told {
        use Grade::{Likely, Possible, Proven};
        match because {
            Because::Invisible(pending) => Told::new(
                "uncommitted",
                if pending.cause == Uncommitted::NeverFlushed { Likely } else { Proven },
                self.pending(pending),
            )
            .at(&pending.at, &None),
            Because::Unsatisfiable => {
                Told::new("never", Proven, vec!["the conditions contradict each other".into()])
            }
            Because::Never(never) => Told::new("never", Proven, super::advice::never(never)),
            Because::Failed(failed) => Told::new(
                "failed",
                if failed.latest.is_fatal || self.answer.holds_the_record(failed) {
                    Proven
                } else {
                    Possible
                },
                self.failure(failed),
            )
            .at(&failed.at.join(", "), &failed.latest.location),
            Because::Dropped(suspect) => self.dropped(suspect),
            Because::TakenBack(result) => self.taken_back(result),
            Because::Misplaced(misplaced) => self.misplaced(misplaced),
            Because::Kept(story) => self.kept(story),
            Because::PassedOver(parts) => self.passed_over(parts),
            Because::Waiting(waiting) => {
                let mut lines = self.waiting(waiting);
                lines[0] = as_a_cause(&lines[0], waiting.open.is_some(), self.stopped_short());
                Told::new("waiting", Proven, lines).at(&waiting.held_by.operator, &None)
            }
            Because::Hint(hint) => Told::new("range", Likely, self.hint(hint)),
            Because::Near(near) => self.near(near),
            Because::Skipped(source) => {
                let (at, skipped) = (&source.at, counted(source.skipped, "message"));
                let sentence = match source.read {
                    Some(read) => format!(
                        "{at} read {} and emitted {}. Its decoder skipped {skipped}",
                        counted(read, "message"),
                        grouped(source.total)
                    ),
                    None => format!("the decoder of {at} skipped {skipped}"),
                };
                let own = self
                    .answer
                    .trail
                    .skipped
                    .iter()
                    .filter(|finding| finding.operator == source.at);
                let lines =
                    [sentence].into_iter().chain(own.flat_map(|finding| self.samples(finding)));
                Told::new("skipped", Possible, lines.collect()).at(&source.at, &source.location)
            }
            Because::Upstream(topic, found) => self.upstream(topic, found),
            Because::Unwatched(operator) => unwatched(operator),
            Because::Unseen => Told::new("gap", Possible, vec![self.unseen()]),
            Because::NeverCame => self.never_came(),
        }
    }

    /// How many they are, and what ties them to the question.
    pub(super) fn suspected(&self, Suspect { finding, likely }: Suspect) -> String {
        let noun = noun(finding);
        let what = match likely {
            Some(likely) if likely.is_by_name && finding.certain < finding.count => {
                format!("{} that may have {}", counted(finding.count, noun), likely.condition.text)
            }
            Some(likely) if likely.is_by_name => {
                format!("{} with {}", counted(finding.count, noun), likely.condition.text)
            }
            Some(likely) => format!(
                "{} containing {}",
                counted(finding.count, noun),
                likely.condition.clue.values.join(" or ")
            ),
            None if (Suspect { finding, likely }).grade() == Grade::Possible => {
                format!("{} that may be unrelated", counted(finding.count, noun))
            }
            None if finding.sql.is_some() && finding.translated.ignored.is_empty() => {
                counted(finding.count, noun)
            }
            None => format!("{} that could have led to it", counted(finding.count, noun)),
        };
        format!("{}{what}", sql::hedge(finding))
    }

    fn dropped(&self, suspect: Suspect) -> Told {
        let (finding, what) = (suspect.finding, self.suspected(suspect));
        let (at, reason) = (&finding.at, commonest_reason(finding));
        let sample = finding.samples.iter().find(|row| row.reason == reason);
        let mut evidence = self.evidence(suspect);
        let stated = format!("{at} dropped {what}{}", reasons(finding));
        let decision = finding.groups.first().map(|group| &group.nearest);
        let in_words = decision.map(|it| steps::as_a_sentence(&self.decision(it, &[], None), it));
        // A condition that has been read whole also tells what would have passed.
        let is_known = fix::has_complaint(finding)
            && finding.fix.as_ref().is_some_and(|it| it.lacks.is_none());
        let leading =
            in_words.clone().filter(|_| !is_known && decision.is_some_and(Decision::is_sharp));
        let mut because_of = |line: Option<String>| {
            evidence.retain(|own| Some(own) != line.as_ref());
            line.map_or(stated.clone(), |line| format!("{stated}. {line}"))
        };
        let one = match finding.count {
            1 => format!("that {}", noun(finding)),
            _ => "one of them".into(),
        };
        let flaw = |row: &Row| {
            let error = super::rows::json_error(row)?;
            Some(format!("{} is not valid JSON ({error})", capitalised(&one)))
        };
        let sentence = match (reason, sample) {
            (Reason::NoOutput | Reason::Diverted, Some(row))
                if row.went_unread || !row.went_to.is_empty() =>
            {
                let why = leading.or(flaw(row)).map(|why| format!(". {why}")).unwrap_or_default();
                format!("{at} sent {what} {}{why}", self.detour(finding, row))
            }
            (Reason::Filtered, _) if finding.sql.is_some() => {
                stated.clone() + &sql::failed_tests(finding).unwrap_or_default()
            }
            (Reason::Superseded | Reason::Excluded, Some(Row { winner: Some(other), .. }))
                if finding.sql.is_some() =>
            {
                let such = if finding.count > 1 { ", such as" } else { ":" };
                format!("{stated}{such} ({}){}", attributes(other), sql::on_nulls(finding, other))
            }
            (Reason::Superseded, _) if finding.sql.is_some() => {
                format!("{at} dropped {what}, which ranked before the first position that it keeps")
            }
            (Reason::Late, _) => because_of(self.why_late(finding)),
            (Reason::Unmatched, Some(row)) => {
                let miss =
                    row.nearest_miss.as_ref().map(|miss| self.miss_in_brief(finding, row, miss));
                miss.map_or(stated.clone(), |miss| format!("{stated}. For {one}, {miss}"))
            }
            (Reason::TimedOut, _) => finding.timeout.map_or(stated.clone(), |limit| {
                format!("{stated} after {}", format_duration(limit))
            }),
            (_, row) => {
                let complaint =
                    fix::lines(finding).into_iter().next().filter(|_| fix::has_complaint(finding));
                because_of(leading.or(row.and_then(flaw)).or(complaint).or(in_words))
            }
        };
        evidence.insert(0, sentence);
        evidence.extend(self.answer.trail.taken_back.as_ref().map(|it| it.in_words()));
        let is_by_the_code = !reason.is_late() && reason != Reason::Unmatched;
        let line = decision.filter(|_| is_by_the_code).and_then(|it| it.step.site.at.clone());
        Told {
            location: line.or(finding.location.clone()),
            marker: Some(finding.marker.name()),
            ..Told::new(&reason.name(), suspect.grade(), evidence).of(finding)
        }
    }

    fn misplaced(&self, Misplaced { tag, read_from, location, sent_by }: &Misplaced) -> Told {
        let found = self
            .answer
            .sharpest()
            .filter(|it| it.finding.samples.iter().any(|row| row.went_unread));
        let sentence = match (found, sent_by) {
            (Some(it), _) => format!(
                "{} sent {} to the side output {tag}, which is read from another operator, {read_from}",
                it.finding.at,
                self.suspected(it)
            ),
            (None, Some(sender)) => format!(
                "{sender} sends to the side output {tag}, which is read from another operator, {read_from}"
            ),
            (None, None) => {
                format!("the side output {tag} is read from {read_from}, which sends nothing to it")
            }
        };
        let sender = sent_by.as_deref().unwrap_or("the operator that sends to it");
        let samples = found.into_iter().flat_map(|it| self.samples(it.finding));
        let lines = [sentence]
            .into_iter()
            .chain(samples)
            .chain([format!("Call getSideOutput on the stream of {sender}.")]);
        Told::new(
            "misplaced_side_output",
            if self.answer.is_cut_off { Grade::Proven } else { Grade::Possible },
            lines.collect(),
        )
        .at(read_from, location)
    }

    pub(super) fn near(&self, near: &Near) -> Told {
        let (at, samples) = (&near.finding.at, &near.finding.samples);
        let differences = near.differences.iter().map(|(name, values)| {
            let mut values: Vec<String> = values.iter().map(brief).collect();
            if near.fate != Fate::Produced || near.is_misspelt {
                values.dedup();
            }
            format!("{name} = {}", listed(&values))
        });
        let had = differences.collect::<Vec<_>>().join(", ");
        let with = match near.shared.is_empty() {
            true => String::new(),
            false => format!(" with {}", near.shared.join(" AND ")),
        };
        let nearest = |noun: &str| match had.is_empty() {
            true => format!("{}{with}", counted(samples.len() as u64, noun)),
            false => format!("{noun}s{with}"),
        };
        let dropped = sql::noun(&near.finding);
        let sentence = match near.fate {
            Fate::Produced if near.is_of_sessions && samples.len() > 1 => {
                format!(
                    "the job emitted other {}, in {} sessions",
                    nearest("result"),
                    samples.len()
                )
            }
            Fate::Produced
                if had.is_empty() && samples.iter().all(|it| it.tuple.rowtime.is_none()) =>
            {
                format!("the job emitted {}, but with no timestamp", nearest("result"))
            }
            Fate::Produced => format!("the job emitted only other {}", nearest("result")),
            Fate::Dropped if near.gave_nothing => {
                format!("{at} let no {dropped} through. It dropped {}", nearest(dropped))
            }
            Fate::Dropped => format!("{at} dropped {}", nearest(dropped)),
            Fate::Elsewhere => {
                format!(
                    "the record was last seen at the sink {at}, which received {}",
                    nearest("record")
                )
            }
        };
        let sentence =
            if had.is_empty() { sentence } else { format!("{sentence}. The nearest had {had}") };
        let lines = [sentence].into_iter().chain(self.samples(&near.finding));
        let kind = if near.fate == Fate::Elsewhere { "elsewhere" } else { "near_miss" };
        Told::new(kind, Grade::Likely, lines.collect()).at(at, &near.finding.location)
    }

    fn upstream(&self, topic: &str, found: &Found) -> Told {
        let job = &found.run.job;
        let Some(place) = found.fate(topic) else { return self.never_came() };
        let sentence = match place.reason {
            Reason::Result => format!(
                "the job {job} wrote the record to the topic {topic}, but this job was not seen to read it"
            ),
            _ => format!(
                "the record never reached the topic {topic}. In the job {job}, {} {}",
                place.finding.at,
                fate(place)
            ),
        };
        let next = format!("That happened in its run {}.", found.run.run);
        let lines = [sentence]
            .into_iter()
            .chain(fix::lines(&place.finding))
            .chain(self.samples(&place.finding).take(3))
            .chain([next]);
        Told::new("upstream", Grade::Likely, lines.collect())
            .at(&place.finding.at, &place.finding.location)
    }

    fn unseen(&self) -> String {
        let answer = self.answer;
        let possible = answer.witnesses().map(|witness| witness.count).sum();
        let lacking = answer
            .findings
            .iter()
            .find_map(|it| Some((&it.at, it.lacks.iter().find(|lack| !lack.is_a_stop())?)));
        (self
            .why_undecided(Verdict::Unknown, possible)
            .filter(|_| answer.verdict() == Verdict::Unknown))
        .or(lacking.map(|(at, lack)| {
            format!("no cause was found in what was seen. However, at {at}, {}", self.lack(lack))
        }))
        .unwrap_or_else(|| "Erebus did not see everything that happened".into())
    }

    fn never_came(&self) -> Told {
        let answer = self.answer;
        let sentence = match answer.conditions.first().filter(|first| first.is_equality()) {
            Some(first) if answer.trail.has_looked_nearby => {
                format!("nothing with {} was seen to be dropped or produced", first.text)
            }
            _ => self.nothing_compatible().into(),
        };
        let lines = [sentence].into_iter().chain(self.what_came()).collect();
        let told = Told::new("never_came", Grade::Possible, lines);
        match answer.intakes.iter().filter(|intake| intake.is_source).collect::<Vec<_>>()[..] {
            [only] => told.at(&only.at, &only.location),
            _ => told,
        }
    }
}

/// The first line of what holds a result back, made to follow "Because".
fn as_a_cause(line: &str, is_open: bool, stopped_short: &str) -> String {
    match line.strip_prefix("nothing") {
        Some(rest) => rest.strip_prefix(": ").unwrap_or(stopped_short).into(),
        None if is_open && ["a ", "an ", "any "].iter().any(|it| line.starts_with(it)) => {
            format!("the result may be held in {line}")
        }
        None => line.into(),
    }
}

fn unwatched(operator: &Unwatched) -> Told {
    let counts = operator.counts.map(|(taken, given)| {
        format!(" It received {} and emitted {}.", counted(taken, "record"), grouped(given))
    });
    let sentence = format!(
        "no cause was seen, but {} may drop {}. Erebus cannot see such drops.{}{}",
        operator.name,
        operator.may_drop,
        operator
            .refusal
            .as_ref()
            .map(|why| format!(" The operator is not fully traced, because {why}."))
            .unwrap_or_default(),
        counts.unwrap_or_default()
    );
    Told::new("unwatched", Grade::Possible, vec![sentence]).at(&operator.name, &operator.location)
}
