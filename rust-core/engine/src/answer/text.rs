//! The answer for people: the verdict, then the findings from the sharpest to the loosest, then
//! what is not known.

use super::{Answer, Finding, Lack, Marker, Verdict};
use crate::batch::Reason;
use crate::terminal::printable;
use crate::time::{Span, Zone};
use crate::translate::{Precision, Role};
use crate::value::{Tuple, Value};

const FINDINGS_IN_FULL: usize = 3;
const LABEL_WIDTH: usize = 12;
const MAX_VALUE_CHARS: usize = 60;
const MAX_SAMPLE_ATTRIBUTES: usize = 16;

impl Answer {
    /// Every line is safe to print to a terminal.
    pub fn to_text(&self, zone: &Zone) -> String {
        let mut page = Page { answer: self, zone, lines: vec![] };
        page.verdict();
        page.results();
        page.findings();
        page.coverage();
        page.lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
    }
}

struct Page<'a> {
    answer: &'a Answer,
    zone: &'a Zone,
    lines: Vec<String>,
}

fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

fn names<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    findings.into_iter().map(|finding| finding.at.as_str()).collect::<Vec<_>>().join(", ")
}

fn ignored_conditions(finding: &Finding) -> String {
    finding
        .translated
        .ignored
        .iter()
        .map(|ignored| ignored.condition.as_str())
        .collect::<Vec<_>>()
        .join(", ")
}

impl Page<'_> {
    fn labelled(&mut self, label: &str, entries: impl IntoIterator<Item = String>) {
        for (at, entry) in entries.into_iter().enumerate() {
            self.lines.push(format!("{:LABEL_WIDTH$}{entry}", if at == 0 { label } else { "" }));
        }
    }

    fn verdict(&mut self) {
        let (answer, asked) = (self.answer, &self.answer.expectation);
        let place = match answer.witnesses().next() {
            Some(witness) if witness.at == asked.of => format!("at {}", asked.of),
            _ => format!("from {}", asked.of),
        };
        let mut condition = asked.asked_as.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        if let Some(narrowing) = answer.witnesses().find_map(|witness| witness.narrowed_by.as_ref())
        {
            condition = format!("{condition}, where {narrowing}");
        }
        let certain = answer.witnesses().map(|witness| witness.certain).sum();
        let possible = answer.witnesses().map(|witness| witness.count).sum();
        let verdict = answer.verdict();
        let headline = match verdict {
            Verdict::Met => format!("{} {place} with {condition}", counted(certain, "result")),
            Verdict::Missing if answer.is_unsatisfiable => {
                format!("no result {place} could ever have {condition}")
            }
            Verdict::Missing => format!("no result {place} with {condition}"),
            Verdict::Waiting => format!("no result {place} yet with {condition}"),
            Verdict::Unknown if possible > 0 => {
                format!("{} {place} may have {condition}", counted(possible, "result"))
            }
            Verdict::Unknown => {
                format!("cannot tell whether there was a result {place} with {condition}")
            }
        };
        self.lines.push(format!("{:9}{headline}", verdict.name().to_uppercase()));
        let range = Span::from_to(asked.from, asked.to).unwrap_or(Span::ALL);
        let zone = if range == Span::ALL {
            format!("(times are {})", self.zone.name())
        } else {
            self.zone.name().into()
        };
        let mut details = vec![format!("{} {zone}", self.zone.format_span(range))];
        details.extend(asked.narrowing.as_ref().map(|narrowing| {
            let at: Vec<&str> = narrowing.at.keys().map(String::as_str).collect();
            format!("narrowed by your --where {}, at {}", narrowing.text, at.join(", "))
        }));
        details.extend(self.why_undecided(verdict, possible));
        self.lines.extend(details.into_iter().map(|detail| format!("{:9}{detail}", "")));
    }

    fn why_undecided(&self, verdict: Verdict, possible: u64) -> Option<String> {
        let answer = self.answer;
        let Some(witness) =
            answer.witnesses().find(|w| !w.lacks.is_empty()).or(answer.witnesses().next())
        else {
            let of = &answer.expectation.of;
            return (verdict == Verdict::Unknown)
                .then(|| format!("the output of {of} is not recorded"));
        };
        match (verdict, witness.lacks.first()) {
            (Verdict::Unknown, _) if possible > 0 => {
                Some(match witness.translated.ignored.first() {
                    Some(ignored) => {
                        format!("{} cannot be checked: {}", ignored.condition, ignored.why)
                    }
                    None => "they have no timestamp or an unknown value, or may have been dropped before the sink"
                        .into(),
                })
            }
            (Verdict::Unknown, Some(lack)) => {
                Some(format!("at {}, {}", witness.at, self.lack(lack)))
            }
            (Verdict::Waiting, _) => {
                let watermark = answer.witnesses().map(|witness| witness.watermark).min().flatten();
                Some(match watermark {
                    None => format!("no watermark has reached {} yet", witness.at),
                    Some(at) if answer.expectation.to.is_some_and(|to| at >= to - 1) => {
                        format!(
                            "the watermark is at {}, but a window upstream still allows late tuples",
                            self.zone.format(at)
                        )
                    }
                    Some(at) => format!("the watermark is at {}", self.zone.format(at)),
                })
            }
            _ => None,
        }
    }

    fn results(&mut self) {
        for witness in self.answer.witnesses().filter(|witness| witness.count > 0) {
            let what = match witness.count - witness.certain {
                0 => counted(witness.count, "result"),
                unsure => format!(
                    "{}, {} of them uncertain",
                    counted(witness.count, "result"),
                    grouped(unsure)
                ),
            };
            self.block(witness, &format!("received {what}"));
        }
    }

    fn block(&mut self, finding: &Finding, what: &str) {
        let location = finding.location.as_ref().map(|at| format!(", {at}")).unwrap_or_default();
        self.lines.push(String::new());
        self.lines.push(format!(
            "{}  {}{location}   {what}   {}",
            finding.at,
            finding.kind.name(),
            finding.marker.name()
        ));
        let samples: Vec<_> = finding.samples.iter().map(|tuple| self.sample(tuple)).collect();
        let ignored = finding
            .translated
            .ignored
            .iter()
            .map(|i| format!("not checked here: {} ({})", i.condition, i.why));
        self.lines.extend(samples.into_iter().chain(ignored).map(|line| format!("    {line}")));
    }

    fn sample(&self, tuple: &Tuple) -> String {
        let Value::Struct(fields) = &tuple.attributes else { return String::new() };
        let mut shown: Vec<String> = fields
            .iter()
            .take(MAX_SAMPLE_ATTRIBUTES)
            .map(|(name, value)| format!("{name}={}", brief(value)))
            .collect();
        if fields.len() > shown.len() {
            shown.push("...".into());
        }
        let time = tuple.rowtime.map_or("(no timestamp)".into(), |time| self.zone.format(time));
        format!("{time}  {}", shown.join(" "))
    }

    fn findings(&mut self) {
        let upstream = || {
            self.answer.findings.iter().filter(|finding| finding.translated.role == Role::Upstream)
        };
        let mut found: Vec<&Finding> = upstream().filter(|finding| finding.count > 0).collect();
        let looseness =
            |f: &Finding| (f.translated.precision == Precision::None, f.translated.ignored.len());
        found.sort_by_key(|finding| (looseness(finding), finding.translated.distance));
        let best =
            found.first().map(|finding| looseness(finding)).filter(|(is_blind, _)| !is_blind);
        let in_full = found
            .iter()
            .take(FINDINGS_IN_FULL)
            .take_while(|finding| Some(looseness(finding)) == best)
            .count();
        for finding in &found[..in_full] {
            let what = format!(
                "dropped {} that could have led to it{}",
                counted(finding.count, "tuple"),
                reasons(finding)
            );
            self.block(finding, &what);
        }
        self.lines.push(String::new());

        let (blind, rest): (Vec<&Finding>, Vec<&Finding>) =
            found[in_full..].iter().partition(|f| looseness(f).0);
        let (equal, looser): (Vec<&Finding>, Vec<&Finding>) =
            rest.iter().partition(|f| Some(looseness(f)) == best);
        let summary = |finding: &Finding| {
            let marker = if finding.marker == Marker::Complete {
                String::new()
            } else {
                format!(" ({})", finding.marker.name())
            };
            let unchecked = Some(ignored_conditions(finding)).filter(|text| !text.is_empty());
            let unchecked =
                unchecked.map(|text| format!("; not checked: {text}")).unwrap_or_default();
            format!(
                "{} dropped {}{}{marker}{unchecked}",
                finding.at,
                grouped(finding.count),
                reasons(finding)
            )
        };
        self.labelled("Also", equal.into_iter().map(summary));
        self.labelled("Looser", looser.into_iter().map(summary));
        self.labelled(
            "Unchecked",
            blind.iter().map(|finding| {
                let why = finding.translated.ignored.first().map_or("", |ignored| &ignored.why);
                format!(
                    "{} saw {} go, which may be unrelated: {why}",
                    finding.at,
                    counted(finding.count, "tuple")
                )
            }),
        );

        let idle: Vec<&Finding> = upstream().filter(|finding| finding.count == 0).collect();
        let mut list = |label: &str, belongs: fn(&Finding) -> bool, words: &str| {
            let listed = names(idle.iter().copied().filter(|finding| belongs(finding)));
            self.labelled(label, (!listed.is_empty()).then(|| format!("{listed}: {words}")));
        };
        list("Ruled out", |f| f.marker == Marker::Complete, "nothing compatible dropped");
        list("Ruled out", |f| f.marker == Marker::Unsatisfiable, "no tuple there could lead to it");
        list(
            "So far",
            |f| f.marker == Marker::Running && f.lacks.is_empty(),
            "nothing compatible dropped",
        );
        list("Not known", |f| !f.lacks.is_empty(), "nothing compatible in what was seen");
    }

    fn lack(&self, lack: &Lack) -> String {
        let during = |span: Span| self.zone.format_span(span);
        match *lack {
            Lack::Evicted(span) => {
                format!(
                    "tuples have left history ({}); see erebus.history and erebus.history.memory",
                    during(span)
                )
            }
            Lack::BeforeRestore(span) => format!(
                "the job was restored, and what came before is not recorded ({}, as estimated)",
                during(span)
            ),
            Lack::Unrecorded(span) => {
                format!("some tuples could not be recorded ({})", during(span))
            }
            Lack::Silent { subtask } => format!("subtask {subtask} is silent"),
            Lack::Stopped { watermark: Some(at) } => {
                format!(
                    "the job stopped with its watermark at {}, short of the range's end",
                    self.zone.format(at)
                )
            }
            Lack::Stopped { watermark: None } => "the job stopped before any watermark came".into(),
            Lack::Withdrawn => {
                "the question was withdrawn before the range had passed; ask again".into()
            }
            Lack::Damaged => "a file in the channel is damaged".into(),
        }
    }

    /// Each kind of lack once, with the inputs that have it and the time that it spans at any.
    fn gaps(&self) -> Vec<String> {
        let mut merged: Vec<(Lack, Vec<&Finding>)> = vec![];
        for finding in &self.answer.findings {
            for &lack in &finding.lacks {
                match merged.iter_mut().find_map(|entry| Some((combined(entry.0, lack)?, entry))) {
                    Some((wider, entry)) => {
                        entry.0 = wider;
                        entry.1.push(finding);
                        entry.1.dedup_by(|a, b| a.at == b.at);
                    }
                    None => merged.push((lack, vec![finding])),
                }
            }
        }
        let unsent = self.answer.findings.iter().filter(|finding| finding.dropped > 0).map(|finding| {
            let dropped = counted(finding.dropped, "tuple");
            format!("{}: {dropped} counted but not sent, as the channel was slow; see erebus.overflow", finding.at)
        });
        merged
            .into_iter()
            .map(|(lack, at)| format!("{}: {}", names(at), self.lack(&lack)))
            .chain(unsent)
            .collect()
    }

    fn coverage(&mut self) {
        let answer = self.answer;
        let mut unwatched: Vec<(&str, Vec<&str>)> = vec![];
        for operator in &answer.unwatched {
            match unwatched.iter_mut().find(|(may_drop, _)| *may_drop == operator.may_drop) {
                Some((_, names)) => names.push(&operator.name),
                None => unwatched.push((&operator.may_drop, vec![&operator.name])),
            }
        }
        self.labelled(
            "Unwatched",
            unwatched.iter().map(|(what, names)| format!("{} may drop {what}", names.join(", "))),
        );
        self.labelled("Gaps", self.gaps());
        self.labelled(
            "Damaged",
            answer.damage.iter().map(|d| format!("{} was skipped: {}", d.file, d.problem)),
        );

        let consulted =
            || answer.findings.iter().filter(|finding| finding.marker != Marker::Unsatisfiable);
        let subtasks: usize = consulted().map(|finding| finding.subtasks).sum();
        let silent = consulted()
            .flat_map(|f| &f.lacks)
            .filter(|lack| matches!(lack, Lack::Silent { .. }))
            .count();
        let answered = match (subtasks, silent) {
            (1, 0) => "the one subtask answered".into(),
            (_, 0) => format!("all {subtasks} subtasks answered"),
            _ => format!("{} of {subtasks} subtasks answered", subtasks - silent),
        };
        let history = match consulted().filter_map(|finding| finding.history_start).max() {
            None if silent == subtasks => String::new(),
            None => "; history reaches back to the start".into(),
            Some(i64::MAX) => "; history has gaps at unknown times".into(),
            Some(start) => format!("; history reaches back to {}", self.zone.format(start)),
        };
        self.labelled("Coverage", (subtasks > 0).then(|| answered + &history));

        let id = &answer.expectation.id;
        let mut notes = answer.expectation.notes.clone();
        if answer.is_active && answer.is_running() {
            notes.push(format!("The job goes on watching: erebus show {id}, erebus cancel {id}"));
        } else if answer.is_running() {
            notes.push(
                "The job no longer watches for this. Ask again for what has happened since.".into(),
            );
        }
        self.labelled("Note", notes);
        let run = format!(
            "{}, run {} ({}); question {id}",
            answer.run.job,
            answer.run.run,
            answer.run_state.name()
        );
        self.labelled("Job", [run]);
    }
}

fn combined(a: Lack, b: Lack) -> Option<Lack> {
    match (a, b) {
        (Lack::Evicted(a), Lack::Evicted(b)) => Some(Lack::Evicted(a.hull(b))),
        (Lack::BeforeRestore(a), Lack::BeforeRestore(b)) => Some(Lack::BeforeRestore(a.hull(b))),
        (Lack::Unrecorded(a), Lack::Unrecorded(b)) => Some(Lack::Unrecorded(a.hull(b))),
        (Lack::Stopped { watermark: a }, Lack::Stopped { watermark: b }) => {
            Some(Lack::Stopped { watermark: a.min(b) })
        }
        _ => (a == b).then_some(a),
    }
}

/// A filter has one reason to drop a tuple, which goes without saying.
fn reasons(finding: &Finding) -> String {
    let words = finding.reasons.iter().filter_map(|(reason, count)| {
        let word = match reason {
            Reason::Result | Reason::Filtered => return None,
            Reason::Unmatched => "with no partner",
            Reason::Late => "as late",
        };
        Some(if finding.reasons.len() > 1 {
            format!(", {} {word}", grouped(*count))
        } else {
            format!(", {word}")
        })
    });
    words.collect()
}

fn brief(value: &Value) -> String {
    let mut text = match value {
        Value::Null => "NULL".into(),
        Value::Unknown => "?".into(),
        Value::String(text) => format!("'{text}'"),
        other => other.to_json().to_string(),
    };
    if let Some((cut, _)) = text.char_indices().nth(MAX_VALUE_CHARS) {
        text.replace_range(cut.., "...");
    }
    text
}
