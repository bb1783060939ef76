//! What `erebus find` prints.

use serde_json::{Value as Json, json};

use super::answer_json::{GapJson, RecordJson};
use super::answer_text::{
    Audience, Passage, Wording, about, fate, fix_lines, printed, shown, with_endpoint,
};
use super::focus::Focus;
use crate::explain::find::{Found, Place, Wanted};
use crate::lang::time::Zone;
use crate::lang::wording::{counted, grouped};
use crate::record::channel::Failure;

const ROWS_SHOWN: usize = 3;

/// Where a value was seen, in the jobs that were searched.
pub struct Sightings<'a> {
    /// What was looked for.
    pub wanted: &'a Wanted,
    /// Each job with the topics by which it follows an earlier one.
    pub jobs: Vec<(Found, Vec<String>)>,
}

fn thrown((at, failure): &(String, Failure)) -> String {
    let class = failure.exceptions.last().map_or("an exception", |it| &it.class);
    let tuple = failure.in_hand.as_ref().map_or("", |it| &it.text);
    format!("{at} threw {class} on {tuple}")
}

impl Sightings<'_> {
    /// `found`, `not_found`, or `unknown` if it was not found and some history is lacking.
    pub fn verdict(&self) -> &'static str {
        if self.jobs.iter().any(|(found, _)| !found.is_empty()) {
            "found"
        } else if self.jobs.iter().all(|(found, _)| found.is_whole()) {
            "not_found"
        } else {
            "unknown"
        }
    }

    /// Every line is safe to print to a terminal.
    pub fn to_text(&self, zone: &Zone) -> String {
        printed(self.passages(zone, Audience::Command))
    }

    pub(super) fn passages(&self, zone: &Zone, audience: Audience) -> Vec<Passage> {
        let value = self.wanted.text();
        let places: usize =
            self.jobs.iter().map(|(found, _)| found.places.len() + found.thrown.len()).sum();
        let (verdict, headline) = match self.verdict() {
            "found" => {
                ("found", format!("{value} was seen at {}", counted(places as u64, "place")))
            }
            "unknown" => {
                ("unknown", format!("{value} is not in the history that could be searched"))
            }
            _ => ("missing", format!("{value} is not in any of the stored records")),
        };
        let recorded = "Erebus stores dropped records, results, and what keyed functions receive and emit. It does not store a record that only passes through.";
        let details = [format!("(times are {})", zone.name())]
            .into_iter()
            .chain((places == 0).then(|| recorded.into()));
        let jobs =
            self.jobs.iter().flat_map(|(found, topics)| self.job(found, topics, zone, audience));
        [Passage::Verdict { verdict, headline, details: details.collect() }]
            .into_iter()
            .chain(jobs)
            .collect()
    }

    fn job(
        &self,
        found: &Found,
        topics: &[String],
        zone: &Zone,
        audience: Audience,
    ) -> Vec<Passage> {
        let labelled = |label: &str, lines: Vec<String>| {
            (!lines.is_empty()).then(|| Passage::Labelled { label: label.into(), lines })
        };
        let by =
            (!topics.is_empty()).then(|| format!(", which reads the topic {}", topics.join(", ")));
        let none = if found.is_empty() { ": not seen" } else { "" };
        let heading =
            format!("{}, run {}{}{none}", found.run.job, found.run.run, by.unwrap_or_default());
        let wording = Wording { zone, audience, has_archive: found.run.archive, has_end: false };
        let gaps = found.gaps.iter().map(|it| format!("{}: {}", it.at, wording.lack(&it.lacks[0])));
        let unwatched = (!found.unwatched.is_empty()).then(|| found.unwatched.join(", "));
        ([Passage::Break].into_iter())
            .chain(labelled("Job", vec![heading]))
            .chain(labelled("Gaps", gaps.collect()))
            .chain(labelled(
                "Redacted",
                Vec::from_iter((!found.redacted.is_empty()).then(|| {
                    format!("{}: redacted values cannot be searched", found.redacted.join(", "))
                })),
            ))
            .chain(labelled("Threw", found.thrown.iter().map(thrown).collect()))
            .chain(labelled("Unwatched", Vec::from_iter(unwatched)))
            .chain(found.places.iter().map(|place| self.place(place, zone)))
            .collect()
    }

    fn place(&self, place: &Place, zone: &Zone) -> Passage {
        let (finding, focus) = (&place.finding, Focus::on_value(self.wanted.text()));
        let samples = finding.samples.iter().take(ROWS_SHOWN).map(|row| shown(row, &focus, zone));
        let more = place.count.saturating_sub(finding.samples.len().min(ROWS_SHOWN) as u64);
        let more = (more > 0).then(|| format!("(and {} more)", grouped(more)));
        Passage::Finding {
            input: finding.input,
            at: with_endpoint(&finding.at, &finding.endpoint),
            about: about(finding),
            what: fate(place),
            marker: if finding.certain == 0 { "(spelt differently)" } else { "" },
            lines: fix_lines(finding).into_iter().chain(samples).chain(more).collect(),
        }
    }

    /// Each place, in order.
    pub fn places_json(&self) -> Vec<Json> {
        let each = self
            .jobs
            .iter()
            .flat_map(|(found, _)| found.places.iter().map(move |place| (found, place)));
        let each = each.map(|(found, place)| {
            json!({
                "job": found.run.job,
                "run": found.run.run,
                "at": place.finding.at,
                "kind": place.finding.kind_name,
                "location": place.finding.location,
                "reason": place.reason,
                "count": place.count,
                "text": fate(place),
                "samples": RecordJson::all(&place.finding.samples),
            })
        });
        each.collect()
    }

    /// As `--format json` gives it, around those places.
    pub fn to_json(&self, places: Json) -> Json {
        let jobs = self.jobs.iter().map(|(found, topics)| {
            let gaps = found.gaps.iter().map(|it| json!({"at": it.at, "gaps": it.lacks.iter().map(GapJson::of).collect::<Vec<_>>()}));
            json!({"job": found.run.job, "run": found.run.run, "topics": topics, "gaps": gaps.collect::<Json>(), "unwatched": found.unwatched, "redacted": found.redacted, "threw": found.thrown.iter().map(|(at, it)| json!({"at": at, "exceptions": it.exceptions, "tuple": it.in_hand.as_ref().map(|own| &own.tuple)})).collect::<Json>()})
        });
        json!({"value": self.wanted.text(), "verdict": self.verdict(), "places": places, "jobs": jobs.collect::<Json>()})
    }
}
