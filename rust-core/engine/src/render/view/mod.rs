//! What the web page shows, as the JSON that `cli/page/src/types.d.ts` describes.
//!
//! Times, counts and values are worded here. A browser would round 64-bit integers, and the page
//! cannot then word anything differently from the command.

mod job;
mod table;
mod timeline;

pub use job::{job, question};
use serde_json::{Value as Json, json};
pub use table::{Tables, why};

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
pub fn answer(graph: &Graph, answer: &Answer, tables: &Tables, zone: &Zone) -> Json {
    let ranked = answer.ranked();
    let likeliest = ranked.first().copied().filter(|finding| !finding.rank().0);
    let results = answer.witnesses().find(|witness| witness.count > 0);
    let of_key =
        answer.findings.iter().find(|each| each.translated.role == Role::Keyed && each.count > 0);
    let first = results.or(ranked.first().copied()).or(of_key).or(answer.witnesses().next());
    let inputs = answer.findings.iter().map(|finding| input(answer, finding, tables, zone));
    let mut view = spelt_out(json!({
        "passages": answer.passages(zone),
        "inputs": inputs.collect::<Vec<_>>(),
        "likeliest": likeliest.filter(|_| results.is_none()).map(|finding| finding.input),
        "first": first.map(|finding| finding.input),
        "timeline": timeline::timeline(answer, zone),
        "live": answer.has_more_to_come(),
    }));
    view["question"] = question(graph, &answer.request, zone);
    view
}

/// An error, with the place in the user's text for the page to mark.
pub fn error(error: &Error) -> Json {
    let mut view = spelt_out(json!({"message": error.message(), "help": error.advice()}));
    // As it was typed, since the page finds the place in its box by it.
    view["place"] = json!(error.place());
    view["needsSink"] = error.needs_sink().into();
    view
}

fn input(answer: &Answer, finding: &Finding, tables: &Tables, zone: &Zone) -> Json {
    let ignored = finding.translated.ignored.iter();
    let ignored = ignored.map(|ignored| format!("{} ({})", ignored.condition, ignored.why));
    let gaps = finding.lacks.iter().map(|lack| answer.lack_in_words(lack, zone));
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
        "counts": counts(finding.translated.role, finding.translated.precision, finding.count),
        "uncertain": finding.is_witness().then(|| uncertain(finding.count, finding.certain)),
        "seenWhole": finding.marker == Marker::Unsatisfiable || is_by_key || answer.sees_whole(finding),
        "isOtherSink": finding.relations.is_sink && !finding.is_witness() && finding.count == 0,
        "count": grouped(finding.count),
        "marker": finding.marker.name(),
        "emptyBecause": match finding.marker {
            Marker::Unsatisfiable => Some("no tuple here could lead to such a result"),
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
