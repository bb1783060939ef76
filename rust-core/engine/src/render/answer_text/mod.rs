//! The answer for people: the verdict, then the findings from the sharpest to the loosest, then
//! what is not known.

mod advice;
mod coverage;
mod failure;
mod fix;
mod held;
mod passage;
mod rows;

pub(super) use passage::Passage;
pub(super) use rows::remarks;

use crate::explain::answer::waiting::Waiting;
use crate::explain::answer::{Answer, Finding, Lack, Marker, Verdict};
use crate::lang::time::{Span, Zone};
use crate::lang::wording::{counted, grouped};
use crate::model::translate::Role;
use crate::terminal::printable;

const FINDINGS_IN_FULL: usize = 3;

impl Answer {
    /// Every line is safe to print to a terminal.
    pub fn to_text(&self, zone: &Zone) -> String {
        let lines = self.passages(zone).into_iter().flat_map(Passage::into_lines);
        lines.map(|line| printable(line.trim_end()) + "\n").collect()
    }

    pub(super) fn passages(&self, zone: &Zone) -> Vec<Passage> {
        let mut page = Page::new(self, zone);
        page.verdict();
        page.failures();
        page.advice();
        page.results();
        page.keys();
        page.findings();
        page.intakes();
        page.coverage();
        page.passages
    }

    /// What would have let a finding's tuples through.
    pub(super) fn remedies(&self, finding: &Finding, zone: &Zone) -> Vec<String> {
        [fix::lines(finding), Page::new(self, zone).about_late(finding)].concat()
    }

    pub(super) fn lack_in_words(&self, lack: &Lack, zone: &Zone) -> String {
        Page::new(self, zone).lack(lack)
    }
}

struct Page<'a> {
    answer: &'a Answer,
    zone: &'a Zone,
    passages: Vec<Passage>,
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

impl<'a> Page<'a> {
    fn new(answer: &'a Answer, zone: &'a Zone) -> Page<'a> {
        Page { answer, zone, passages: vec![] }
    }

    fn labelled(&mut self, label: &str, entries: impl IntoIterator<Item = String>) {
        let lines: Vec<String> = entries.into_iter().collect();
        if !lines.is_empty() {
            self.passages.push(Passage::Labelled { label: label.into(), lines });
        }
    }

    fn verdict(&mut self) {
        let (answer, asked) = (self.answer, &self.answer.asked);
        let place = match answer.witnesses().next() {
            Some(witness) if witness.relations.computes() => {
                format!("on the way into {}, which makes the sink's text,", witness.at)
            }
            Some(witness) if witness.at == asked.of => format!("at {}", asked.of),
            _ => format!("from {}", asked.of),
        };
        let mut condition = asked.asked_as.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        if let Some(narrowing) = answer.witnesses().find_map(|witness| witness.narrowed_by.as_ref())
        {
            condition = format!("{condition}, where {narrowing}");
        }
        if let Some(key) =
            answer.request.errand.key().filter(|_| {
                answer.witnesses().any(|witness| witness.relations.is_recorded_by_key())
            })
        {
            condition = if condition == "TRUE" {
                format!("the key {key}")
            } else {
                format!("{condition}, for the key {key}")
            };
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
        let range = answer.range();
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
        details.extend(self.none_since().filter(|_| verdict == Verdict::Unknown && possible == 0));
        details.extend(self.why_undecided(verdict, possible));
        self.passages.push(Passage::Verdict { verdict: verdict.name(), headline, details });
    }

    /// What is known of the results all the same, if only the start of their history is lacking.
    fn none_since(&self) -> Option<String> {
        let lacks = || self.answer.witnesses().flat_map(|witness| &witness.lacks);
        let start = lacks().filter_map(Lack::leading).map(Span::to).max()??;
        let is_whole_since = lacks().all(|lack| {
            lack.leading().is_some_and(|span| span.to().is_some())
                || matches!(lack, Lack::Stopped { .. })
        });
        // An outlier that has left history takes the end of the gap with it, far into the future.
        let is_past = start <= self.answer.request.asked_at;
        (is_whole_since && is_past && self.answer.range().contains(start))
            .then(|| format!("none since {}, where history starts", self.zone.format(start)))
    }

    fn why_undecided(&self, verdict: Verdict, possible: u64) -> Option<String> {
        let answer = self.answer;
        let Some(witness) =
            answer.witnesses().find(|w| !w.lacks.is_empty()).or(answer.witnesses().next())
        else {
            let of = &answer.asked.of;
            return (verdict == Verdict::Unknown)
                .then(|| format!("the output of {of} is not recorded"));
        };
        match (verdict, witness.lacks.first()) {
            (Verdict::Unknown, _) if possible > 0 => {
                Some(match witness.translated.ignored.first() {
                    Some(ignored) => {
                        format!("{} cannot be checked: {}", ignored.condition, ignored.why)
                    }
                    None => "they have no timestamp, or a value that is unknown or was too long to keep, or may have been dropped before the sink"
                        .into(),
                })
            }
            (Verdict::Unknown, _) if answer.is_down() => Some("the job has failed".into()),
            (Verdict::Unknown, Some(lack)) => {
                Some(format!("at {}, {}", witness.at, self.lack(lack)))
            }
            (Verdict::Missing, _) if !answer.request.stands() && answer.outlook.is_past => {
                let asked_at = answer.request.asked_at;
                let asked_at = self.zone.format(asked_at - asked_at % 1000);
                (answer.is_running() && answer.waiting.is_none()).then(|| format!("so far: the job still ran at {asked_at}"))
            }
            (Verdict::Waiting, _) if answer.waiting.as_ref().is_none_or(Waiting::is_for_watermark) => {
                let watermark = answer.witnesses().map(|witness| witness.watermark).min().flatten();
                Some(match watermark {
                    None => format!("no watermark has reached {} yet", witness.at),
                    Some(at) if answer.asked.to.is_some_and(|to| at >= to - 1) => {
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
            let verb = if witness.relations.is_recorded_by_key() { "gave" } else { "received" };
            self.block(witness, &format!("{verb} {what}"));
        }
    }

    fn block(&mut self, finding: &Finding, what: &str) {
        let location = finding.location.as_ref().map(|at| format!(", {at}")).unwrap_or_default();
        let mut samples = fix::lines(finding);
        samples.extend(finding.samples.iter().flat_map(|row| self.sample(row)));
        samples.extend(self.about_late(finding));
        let ignored = finding
            .translated
            .ignored
            .iter()
            .map(|i| format!("not checked here: {} ({})", i.condition, i.why));
        self.passages.push(Passage::Finding {
            input: finding.input,
            at: finding.at.clone(),
            about: format!("{}{location}", finding.kind_name),
            what: what.into(),
            marker: finding.marker.name(),
            lines: samples.into_iter().chain(ignored).collect(),
        });
    }

    fn keys(&mut self) {
        let key = self.answer.request.errand.key().unwrap_or_default();
        for group in self.answer.by_key() {
            let facts = group.iter().enumerate().map(|(at, finding)| {
                let count = grouped(finding.count);
                match (finding.side.as_deref(), at) {
                    (Some("out"), _) => format!("emitted {count}"),
                    (Some(side), _) if finding.is_broadcast => {
                        format!("{side} {count} by broadcast")
                    }
                    (Some(side), 0) => format!("{side} saw {count}"),
                    (Some(side), _) => format!("{side} {count}"),
                    (None, _) => format!("saw {count}"),
                }
            });
            let aside = Some(group[0].sent_aside()).filter(|count| *count > 0);
            let aside = aside.map(|count| format!("sent {} to side outputs", grouped(count)));
            let facts = facts.chain(aside).collect::<Vec<_>>().join(", ");
            let mut lines = vec![];
            for finding in group.iter().filter(|finding| !finding.is_witness()) {
                let side = finding.side.as_deref().unwrap_or("in");
                lines.extend(finding.samples.iter().map(|row| self.keyed_sample(side, row)));
            }
            self.passages.push(Passage::Key {
                input: group[0].input,
                at: group[0].operator.clone(),
                what: format!("key {key}: {facts}"),
                lines,
            });
        }
    }

    fn findings(&mut self) {
        let upstream = || {
            self.answer.findings.iter().filter(|finding| finding.translated.role == Role::Upstream)
        };
        let found = self.answer.ranked();
        let looseness = |finding: &Finding| (finding.rank().0, finding.rank().1);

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
        self.passages.push(Passage::Break);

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
                "{} dropped {}{}{marker}{}{unchecked}",
                finding.at,
                grouped(finding.count),
                reasons(finding),
                fix::summary(finding)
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

        // Why tuples were late is worth saying even where they may be the wrong tuples.
        let late = found[in_full..].iter().flat_map(|finding| {
            self.about_late(finding).into_iter().map(|line| format!("{}: {line}", finding.at))
        });
        self.labelled("Late", late.collect::<Vec<_>>());
        let idle: Vec<&Finding> = upstream().filter(|finding| finding.count == 0).collect();
        let answer = self.answer;
        let is_seen_whole = |finding: &Finding| answer.sees_whole(finding);
        let mut list = |label: &str, belongs: &dyn Fn(&Finding) -> bool, words: &str| {
            let listed = names(idle.iter().copied().filter(|finding| belongs(finding)));
            self.labelled(label, (!listed.is_empty()).then(|| format!("{listed}: {words}")));
        };
        list(
            "Ruled out",
            &|f| f.marker == Marker::Complete && is_seen_whole(f),
            "nothing compatible dropped",
        );
        list(
            "Ruled out",
            &|f| f.marker == Marker::Unsatisfiable,
            "no tuple there could lead to it",
        );
        list(
            "So far",
            &|f| f.marker == Marker::Running && is_seen_whole(f),
            "nothing compatible dropped",
        );
        list(
            "Not known",
            &|f| f.marker != Marker::Unsatisfiable && !is_seen_whole(f),
            "nothing compatible in what was seen",
        );
    }
}

/// A filter has one reason to drop a tuple, which goes without saying.
fn reasons(finding: &Finding) -> String {
    let words = finding.reasons.iter().filter_map(|(reason, count)| {
        let word = reason.in_words()?;
        Some(if finding.reasons.len() > 1 {
            format!(", {} {word}", grouped(*count))
        } else {
            format!(", {word}")
        })
    });
    words.collect()
}
