//! The answer for people: the verdict, the one cause with its evidence, the other findings from the
//! sharpest to the loosest, and what is not known.

mod advice;
mod because;
mod coverage;
mod failure;
mod findings;
mod fix;
mod held;
mod late;
mod passage;
mod pattern;
mod rows;
mod sources;
mod sql;
pub(super) mod steps;
mod story;

pub(super) use because::Told;
pub(super) use coverage::Wording;
pub(super) use findings::about;
pub(super) use fix::lines as fix_lines;
pub(super) use passage::Passage;
pub(super) use rows::{fate, remarks, shown, winner};

use super::focus::Focus;
use crate::explain::answer::because::Because;
use crate::explain::answer::waiting::Waiting;
use crate::explain::answer::{Answer, Finding, Lack, Verdict};
use crate::lang::time::{Span, Zone};
use crate::lang::wording::{counted, grouped};
use crate::model::graph::sql::Changes;
use crate::model::graph::{Endpoint, Medium};
use crate::terminal::printable;

/// Who reads an answer, which decides whether advice names options or the page's controls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Someone who asks with the command.
    Command,
    /// Someone who asks on the web page.
    Page,
}

impl Answer {
    /// Every line is safe to print to a terminal.
    pub fn to_text(&self, zone: &Zone) -> String {
        printed(self.passages(zone, Audience::Command))
    }

    /// Only the verdict and the cause.
    pub fn to_brief_text(&self, zone: &Zone) -> String {
        printed(Page::opening(self, zone, Audience::Command).passages)
    }

    pub(super) fn passages(&self, zone: &Zone, audience: Audience) -> Vec<Passage> {
        let mut page = Page::opening(self, zone, audience);
        page.failures();
        page.advice();
        page.results();
        page.keys();
        page.findings();
        page.intakes();
        page.coverage();
        page.passages
    }

    /// The cause that leads it, in words.
    pub(super) fn told(&self, zone: &Zone) -> Option<Told> {
        let page = Page::new(self, zone, Audience::Command);
        page.lead.map(|because| page.told(because))
    }

    /// What would have let a finding's tuples through.
    pub(super) fn remedies(&self, finding: &Finding, zone: &Zone) -> Vec<String> {
        [fix::lines(finding), late::lines(finding, zone)].concat()
    }

    pub(super) fn lack_in_words(&self, lack: &Lack, zone: &Zone, audience: Audience) -> String {
        Wording { zone, audience, has_archive: self.run.archive, has_end: self.asked.to.is_some() }
            .lack(lack)
    }
}

/// Passages as a terminal shows them, with one empty line at most between two.
pub(super) fn printed(passages: Vec<Passage>) -> String {
    let mut lines: Vec<String> = passages.into_iter().flat_map(Passage::into_lines).collect();
    lines.dedup_by(|next, before| next.is_empty() && before.is_empty());
    lines.iter().map(|line| printable(line.trim_end()) + "\n").collect()
}

struct Page<'a> {
    answer: &'a Answer,
    zone: &'a Zone,
    audience: Audience,
    focus: Focus,
    /// It is told first, and left out of the sections that follow.
    lead: Option<Because<'a>>,
    passages: Vec<Passage>,
}

/// The name of a source or a sink, with its topic, path or table unless the name says that.
pub(in crate::render) fn with_endpoint(name: &str, endpoint: &Option<Endpoint>) -> String {
    match endpoint.as_ref().filter(|it| it.medium != Medium::Console) {
        Some(endpoint) if endpoint.names.join(",") == name => format!("the {endpoint}"),
        Some(endpoint) => format!("{name} ({endpoint})"),
        None => name.into(),
    }
}

fn names<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    findings.into_iter().map(|finding| finding.at.as_str()).collect::<Vec<_>>().join(", ")
}

impl<'a> Page<'a> {
    fn new(answer: &'a Answer, zone: &'a Zone, audience: Audience) -> Page<'a> {
        let focus = Focus::on(&answer.conditions);
        Page { answer, zone, audience, focus, lead: answer.because(), passages: vec![] }
    }

    fn opening(answer: &'a Answer, zone: &'a Zone, audience: Audience) -> Page<'a> {
        let mut page = Page::new(answer, zone, audience);
        page.verdict();
        let cause = page.lead.map(|because| page.told(because));
        page.passages.extend(cause.map(Passage::because));
        page
    }

    /// One of the command's options, or the control that stands for it on the page.
    fn option(&self, option: &'static str, control: &'static str) -> &'static str {
        if self.audience == Audience::Page { control } else { option }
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
            Some(witness) if witness.relations.computes() => match &answer.text_sink {
                Some((sink, endpoint)) => format!("for {}", with_endpoint(sink, endpoint)),
                None => format!("on the way into {}", witness.at),
            },
            Some(witness) if witness.at == asked.of => {
                format!("at {}", with_endpoint(&asked.of, &witness.endpoint))
            }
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
            Verdict::Met => {
                let hedge =
                    if answer.witnesses().any(|it| it.bound.is_some()) { "at least " } else { "" };
                format!("{hedge}{} {place} with {condition}", counted(certain, "result"))
            }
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
            format!(
                "narrowed by your {} {}, at {}",
                self.option("--where", "Where"),
                narrowing.text,
                at.join(", ")
            )
        }));
        details.extend(self.none_since().filter(|_| verdict == Verdict::Unknown && possible == 0));
        let is_the_cause = matches!(self.lead, Some(Because::Unseen | Because::Failed(_)));
        details.extend(self.why_undecided(verdict, possible).filter(|_| !is_the_cause));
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
        (is_whole_since && is_past && self.answer.range().contains(start)).then(|| {
            format!("there has been none since {}, where history starts", self.zone.format(start))
        })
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
                    None if witness.changes == Some(Changes::UpsertsByUnknownKey) => "the rows are upserts, and no column tells which row one replaces; give the table a PRIMARY KEY".into(),
                    None if witness.bound.is_some() && !answer.trail.has_fetched_rows => "later changes may have replaced these rows, and the job was not asked for those changes; wait for the job to end, or ask about one key".into(),
                    None if witness.bound.is_some() => "later changes may have replaced these rows, and there are too many changes to go through; ask about one key, such as that of a GROUP BY".into(),
                    None if witness.changes.is_some() && witness.lacks.iter().any(|it| it.may_hide_a_change()) => "a change that was not recorded may have retracted these rows".into(),
                    Some(ignored) => {
                        format!("{} cannot be checked: {}", ignored.condition, ignored.why)
                    }
                    None => "these records have no timestamp, or a value that is unknown or was too long to keep, or may have been dropped before the sink"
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
                (answer.is_running() && answer.waiting.is_none()).then(|| format!("this holds so far: the job was still running at {asked_at}"))
            }
            (Verdict::Waiting, _) if answer.waiting.as_ref().is_none_or(Waiting::is_for_watermark) => {
                let watermark = answer.witnesses().map(|witness| witness.watermark).min().flatten();
                Some(match watermark {
                    None => format!("no watermark has reached {} yet", witness.at),
                    Some(at) if answer.asked.to.is_some_and(|to| at >= to - 1) => {
                        format!(
                            "the watermark is at {}, but a window upstream still allows late records",
                            self.zone.format(at)
                        )
                    }
                    Some(at) => format!("the watermark is at {}", self.zone.format(at)),
                })
            }
            _ => None,
        }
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
