//! One stored record, and what a traced function did with it.

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::explain::answer::partner::MissKind;
use crate::explain::answer::{Row, decision::Group, step::Step};
use crate::explain::provenance::WhyJson;
use crate::lang::batch::Reason;
use crate::lang::time::Zone;
use crate::lang::value::Value;
use crate::record::channel::Origin;
use crate::render::answer_text::steps;

/// A record that Erebus stored.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Record"))]
pub(in crate::render) struct RecordJson<'a> {
    /// Why it was stored.
    reason: Reason,
    /// Its timestamp in epoch milliseconds.
    rowtime: Option<i64>,
    /// Its fields, or null if only its key was stored. An unknown value is `{"$unknown": true}`.
    /// NaN, the infinities and numbers that no long or double holds are strings.
    tuple: Option<Json>,
    /// Its key.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<Json>,
    /// How many milliseconds it was behind the watermark.
    #[serde(skip_serializing_if = "Option::is_none")]
    late_by: Option<i64>,
    /// Whether some of its windows took it although it was late.
    #[serde(skip_serializing_if = "Option::is_none")]
    partly: Option<bool>,
    /// The record that was chosen in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    winner: Option<Json>,
    /// The tags of the outputs that it went to, with null for the main one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    went_to: Vec<Option<String>>,
    /// Whether it went to a side output that nothing reads.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    went_unread: bool,
    /// Whether it is a row of SQL that takes an earlier one back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    retraction: bool,
    /// The Kafka message that it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    kafka: Option<&'a Origin>,
    /// What a traced function did with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<StepJson<'a>>>,
    /// Its provenance, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<WhyJson<'a>>,
    /// For a record with no join partner, the one that came nearest to being its partner.
    #[serde(skip_serializing_if = "Option::is_none")]
    nearest_miss: Option<Box<MissJson<'a>>>,
}

impl<'a> RecordJson<'a> {
    pub(in crate::render) fn of(row: &'a Row) -> Self {
        RecordJson {
            reason: row.reason,
            rowtime: row.tuple.rowtime,
            tuple: row.reason.has_tuple().then(|| row.tuple.attributes.to_json()),
            key: row.key.as_ref().map(Value::to_json),
            late_by: row.late_by,
            partly: row.late_by.map(|_| row.is_partly_late),
            winner: row.winner.as_ref().map(Value::to_json),
            went_to: row.went_to.clone(),
            went_unread: row.went_unread,
            retraction: row.is_retraction(),
            kafka: row.origin.as_ref(),
            steps: (!row.steps.is_empty()).then(|| StepJson::all(&row.steps)),
            why: row.why.as_ref().map(WhyJson::of),
            nearest_miss: row.nearest_miss.as_ref().map(|miss| {
                Box::new(MissJson { kind: miss.kind, record: PlacedJson::of(&miss.at, &miss.row) })
            }),
        }
    }

    pub(in crate::render) fn all(rows: &'a [Row]) -> Vec<Self> {
        rows.iter().map(Self::of).collect()
    }
}

/// A record with the place where it was stored. Each line of `--format jsonl` is one of these.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "PlacedRecord"))]
pub(super) struct PlacedJson<'a> {
    /// The input of an operator.
    at: &'a str,
    #[serde(flatten)]
    record: RecordJson<'a>,
}

impl<'a> PlacedJson<'a> {
    pub(super) fn of(at: &'a str, row: &'a Row) -> Self {
        PlacedJson { at, record: RecordJson::of(row) }
    }
}

/// One line of `--format jsonl`.
pub fn tuple_json(at: &str, row: &Row) -> Json {
    json!(PlacedJson::of(at, row))
}

/// A record that was nearly a join partner.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "NearestMiss"))]
struct MissJson<'a> {
    kind: MissKind,
    #[serde(flatten)]
    record: PlacedJson<'a>,
}

/// One thing that a traced function did.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Step"))]
pub(super) struct StepJson<'a> {
    /// The file and line.
    location: Option<&'a str>,
    text: String,
}

impl<'a> StepJson<'a> {
    pub(super) fn all(all: &'a [Step]) -> Vec<Self> {
        let each = all.iter().enumerate().filter_map(|(at, step)| {
            let text = steps::told(all, at, &Zone::default())?;
            Some(StepJson { location: step.site.at.as_deref(), text })
        });
        each.collect()
    }
}

/// The calls of a traced function that one line decided.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Decision"))]
pub(super) struct DecisionJson<'a> {
    /// The file and line.
    location: Option<&'a str>,
    count: u64,
    text: String,
    /// The record that came nearest to passing.
    nearest: Option<RecordJson<'a>>,
}

impl<'a> DecisionJson<'a> {
    pub(super) fn all(groups: &'a [Group]) -> Vec<Self> {
        let each = groups.iter().map(|group| DecisionJson {
            location: group.nearest.step.site.at.as_deref(),
            count: group.count,
            text: steps::grouped_by(group, &Zone::default()),
            nearest: group.row.as_ref().map(RecordJson::of),
        });
        each.collect()
    }
}
