//! What the web page shows, as the JSON that `cli/page/src/types.d.ts` describes.
//!
//! Times, counts and values are worded here. A browser would round 64-bit integers, and the page
//! cannot then word anything differently from the command.

mod job;
mod table;
mod timeline;

pub use job::{askable, job, question};
use serde_json::{Value as Json, json};
pub use table::{Tables, why};

use super::Audience;
use super::found::Sightings;
use crate::error::Error;
use crate::explain::answer::{Answer, Finding, Marker};
use crate::lang::batch::column::KEY;
use crate::lang::expr::identifier;
use crate::lang::time::{END_OF_TIME, Zone};
use crate::lang::wording::grouped;
use crate::model::graph::Graph;
use crate::model::translate::{Precision, Role};
use crate::terminal::printable;

/// An answer, as the page shows it.
pub fn answer(
    graph: &Graph,
    answer: &Answer,
    tables: &Tables,
    zone: &Zone,
    audience: Audience,
) -> Json {
    let is_listed = |finding: &&Finding| answer.findings.iter().any(|it| it.input == finding.input);
    let ranked: Vec<&Finding> = answer.ranked().into_iter().filter(is_listed).collect();
    // What lies in another job is not in this graph.
    let cause = answer.told(zone).filter(|told| told.kind != "upstream").and_then(|told| {
        let at = told.at?;
        graph
            .find_operator(&at)
            .or_else(|_| graph.find_input(&at).map(|it| graph.inputs()[it].operator))
            .ok()
    });
    let results = answer.witnesses().find(|witness| witness.count > 0);
    let of_key =
        answer.findings.iter().find(|each| each.translated.role == Role::Keyed && each.count > 0);
    let first = results.or(ranked.first().copied()).or(of_key).or(answer.witnesses().next());
    let inputs =
        answer.findings.iter().map(|finding| input(answer, finding, tables, zone, audience));
    let mut view = spelt_out(json!({
        "passages": answer.passages(zone, audience),
        "inputs": inputs.collect::<Vec<_>>(),
        "cause": cause,
        "first": first.map(|finding| finding.input),
        "timeline": timeline::timeline(answer, zone),
        "live": answer.has_more_to_come(),
    }));
    view["question"] = question(graph, &answer.request, zone);
    view
}

/// Where a value was seen, as the page shows it.
pub fn sightings(sightings: &Sightings, zone: &Zone) -> Json {
    spelt_out(json!(sightings.passages(zone, Audience::Page)))
}

/// An error, with the place in the user's text for the page to mark.
pub fn error(error: &Error) -> Json {
    let mut view = spelt_out(json!({"message": error.message(), "help": error.advice()}));
    // As it was typed, since the page finds the place in its box by it.
    view["place"] = json!(error.place());
    view["needsSink"] = (!error.sinks().is_empty()).into();
    view
}

fn input(
    answer: &Answer,
    finding: &Finding,
    tables: &Tables,
    zone: &Zone,
    audience: Audience,
) -> Json {
    let ignored = finding.translated.ignored.iter();
    let ignored = ignored.map(|ignored| format!("{} ({})", ignored.condition, ignored.why));
    let gaps = finding.lacks.iter().map(|lack| answer.lack_in_words(lack, zone, audience));
    // A keyed function may drop tuples unseen, but all that it takes and gives is counted.
    let is_by_key = finding.relations.is_recorded_by_key() && finding.lacks.is_empty();
    let mut predicate = finding.translated.predicate.to_string();
    if answer.request.errand.key().is_some() {
        predicate = predicate.replacen(&identifier(KEY.name), "key", 1);
    }
    json!({
        "id": finding.input,
        "at": finding.at,
        "side": finding.side,
        "counts": counts(finding.translated.role, if answer.is_unrelated(finding) { Precision::None } else { finding.translated.precision }, finding.count),
        "uncertain": finding.is_witness().then(|| uncertain(finding.count, finding.certain)),
        "seenWhole": finding.marker == Marker::Unsatisfiable || is_by_key || answer.sees_whole(finding),
        "isOtherSink": finding.relations.is_sink && !finding.is_witness() && finding.count == 0,
        "count": grouped(finding.count),
        "marker": finding.marker.name(),
        "emptyBecause": match finding.marker {
            Marker::Unsatisfiable => Some("no record here could lead to such a result"),
            Marker::BeforeHistory => Some("the whole range has left history, which rules nothing out"),
            _ => None,
        },
        "predicate": predicate,
        "narrowedBy": finding.narrowed_by,
        "ignored": ignored.collect::<Vec<_>>(),
        "fix": answer.remedies(finding, zone),
        "gaps": gaps.collect::<Vec<_>>(),
        "kept": tables.len(finding.input),
        "revision": tables.revision(finding.input),
    })
}

/// Tuples that no condition could be checked on are never worded as a cause.
fn counts(role: Role, precision: Precision, count: u64) -> &'static str {
    match role {
        Role::Witness => "results",
        Role::Keyed => "for the key",
        _ if precision == Precision::None && count > 0 => "maybe unrelated",
        _ => "dropped",
    }
}

fn uncertain(count: u64, certain: u64) -> Option<String> {
    (count > certain).then(|| grouped(count - certain))
}

fn watermark(at: i64, zone: &Zone) -> String {
    if at == END_OF_TIME { "end of input".into() } else { zone.format(at) }
}

/// With control characters as the command shows them, so that none hides or reorders text.
fn spelt_out(json: Json) -> Json {
    match json {
        Json::String(text) => printable(&text).into(),
        Json::Array(items) => items.into_iter().map(spelt_out).collect(),
        Json::Object(fields) => {
            fields.into_iter().map(|(name, value)| (name, spelt_out(value))).collect()
        }
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_qualified_as_the_command_does() {
        assert_eq!(counts(Role::Upstream, Precision::None, 8_400), "maybe unrelated");
        assert_eq!(counts(Role::Upstream, Precision::Partial, 8_400), "dropped");
        assert_eq!(counts(Role::Witness, Precision::None, 5), "results");
        assert_eq!([uncertain(5, 2), uncertain(5, 5)], [Some("3".into()), None]);
    }
}
