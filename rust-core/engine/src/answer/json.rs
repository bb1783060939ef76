//! The answer for programs.

use serde_json::{Value as Json, json};

use super::{Answer, Finding, Lack};
use crate::batch::Reason;
use crate::time::Span;
use crate::translate::Translated;
use crate::value::Tuple;

/// One line of `--format jsonl`.
pub fn tuple_json(at: &str, reason: Reason, tuple: &Tuple) -> Json {
    json!({"at": at, "reason": reason, "rowtime": tuple.rowtime, "tuple": tuple.attributes.to_json()})
}

impl Translated {
    pub fn to_json(&self, at: &str) -> Json {
        let range = self.predicate.time_range();
        json!({
            "at": at,
            "predicate": self.predicate.to_string(),
            "match": self.precision,
            "ignored": self.ignored.iter().map(|ignored| &ignored.condition).collect::<Vec<_>>(),
            "ignored_because": self.ignored.iter().map(|ignored| &ignored.why).collect::<Vec<_>>(),
            "from": range.and_then(Span::from),
            "to": range.and_then(Span::to),
        })
    }
}

impl Answer {
    pub fn to_json(&self) -> Json {
        let asked = &self.expectation;
        let unwatched = self
            .unwatched
            .iter()
            .map(|u| json!({"at": u.name, "kind": u.kind, "may_drop": u.may_drop}));
        json!({
            "id": asked.id,
            "verdict": self.verdict().name(),
            "job": self.run.job,
            "run": self.run.run,
            "state": self.run_state,
            "active": self.is_active,
            "predicate": asked.asked_as,
            "of": asked.of,
            "where": asked.narrowing.as_ref().map(|narrowing| &narrowing.text),
            "from": asked.from,
            "to": asked.to,
            "zone": asked.zone,
            "operators": self.findings.iter().map(finding_json).collect::<Vec<_>>(),
            "unwatched": unwatched.collect::<Vec<_>>(),
            "damaged": self.damage,
            "notes": asked.notes,
        })
    }
}

fn finding_json(finding: &Finding) -> Json {
    let sample =
        |tuple: &Tuple| json!({"rowtime": tuple.rowtime, "tuple": tuple.attributes.to_json()});
    let head = json!({
        "at": finding.at,
        "kind": finding.kind,
        "marker": finding.marker.name(),
        "count": finding.count,
        "reasons": finding.reasons,
    });
    let tail = json!({
        "watermark": finding.watermark,
        "history_start": finding.history_start,
        "gaps": finding.lacks.iter().map(lack_json).collect::<Vec<_>>(),
        "dropped": finding.dropped,
        "samples": finding.samples.iter().map(sample).collect::<Vec<_>>(),
    });
    let parts = [
        Some(head),
        finding.marker.why().map(|why| json!({"why": why})),
        finding.is_witness().then(|| json!({"certain": finding.certain})),
        Some(finding.translated.to_json(&finding.at)),
        finding.narrowed_by.as_ref().map(|text| json!({"where": text})),
        Some(tail),
    ];
    parts.iter().flatten().filter_map(Json::as_object).flat_map(|part| part.clone()).collect()
}

fn lack_json(lack: &Lack) -> Json {
    let timed =
        |cause: &str, span: Span| json!({"cause": cause, "from": span.from(), "to": span.to()});
    match *lack {
        Lack::Evicted(span) => timed("evicted", span),
        Lack::BeforeRestore(span) => timed("restored", span),
        Lack::Unrecorded(span) => timed("unrecorded", span),
        Lack::Silent { subtask } => json!({"cause": "silent", "subtask": subtask}),
        Lack::Stopped { watermark } => json!({"cause": "stopped", "watermark": watermark}),
        Lack::Withdrawn => json!({"cause": "withdrawn"}),
        Lack::Damaged => json!({"cause": "damaged"}),
    }
}
