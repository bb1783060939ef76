//! What each watched input found.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::records::{DecisionJson, RecordJson};
use crate::explain::answer::late::Late;
use crate::explain::answer::likely::Likely;
use crate::explain::answer::{Bound, Finding, Fix, Lack};
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::translate::{Precision, Translated};

const VALUES_LISTED: usize = 10;

/// What one watched input found.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Finding"))]
pub(super) struct FindingJson<'a> {
    /// The input, such as `F3` or `J1.left`.
    at: &'a str,
    /// The kind of its operator.
    kind: &'a str,
    /// How complete the finding is: `running`, `complete`, `incomplete` or `empty`.
    marker: &'a str,
    /// How many records may match. It is exact whatever the limit, unless there is a `bound`.
    count: u64,
    /// That count, by the reason for which each was stored.
    reasons: &'a BTreeMap<Reason, u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bound: Option<Bound>,
    /// Why the marker is `empty`: `unsatisfiable`, or `before_history`, which rules nothing out.
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'a str>,
    /// Of results, how many match whatever their unknown values are.
    #[serde(skip_serializing_if = "Option::is_none")]
    certain: Option<u64>,
    #[serde(flatten)]
    translation: TranslationJson<'a>,
    /// The part of `--where` that applied here.
    #[serde(rename = "where")]
    #[serde(skip_serializing_if = "Option::is_none")]
    narrowed_by: Option<&'a str>,
    /// How late the records were.
    #[serde(skip_serializing_if = "Option::is_none")]
    late: Option<&'a Late>,
    /// The file and line of the operator's function.
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<FixJson<'a>>,
    /// The records by the line that decided, the nearest miss first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    decided_by: Vec<DecisionJson<'a>>,
    /// The lowest watermark of its subtasks.
    watermark: Option<i64>,
    /// The timestamp from which no history is lacking, if some is.
    history_start: Option<i64>,
    gaps: Vec<GapJson>,
    /// How many records were counted but not sent, as the channel was slow or full.
    dropped: u64,
    /// Up to three of the records.
    samples: Vec<RecordJson<'a>>,
}

impl<'a> FindingJson<'a> {
    pub(super) fn of(finding: &'a Finding) -> Self {
        FindingJson {
            at: &finding.at,
            kind: finding.kind_name,
            marker: finding.marker.name(),
            count: finding.count,
            reasons: &finding.reasons,
            bound: finding.bound,
            why: finding.marker.why(),
            certain: finding.is_witness().then_some(finding.certain),
            translation: TranslationJson::of(&finding.translated),
            narrowed_by: finding.narrowed_by.as_deref(),
            late: finding.late.as_ref(),
            location: finding.location.as_deref(),
            fix: finding.fix.as_ref().map(FixJson::of),
            decided_by: DecisionJson::all(&finding.groups),
            watermark: finding.watermark,
            history_start: finding.history_start,
            gaps: finding.lacks.iter().map(GapJson::of).collect(),
            dropped: finding.dropped,
            samples: RecordJson::all(&finding.samples),
        }
    }
}

/// A question as it applies at one input.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Translation"))]
struct TranslationJson<'a> {
    /// The condition that a record here must satisfy to lead to such a result.
    predicate: String,
    #[serde(rename = "match")]
    precision: Precision,
    /// The parts of the question that could not be checked here.
    ignored: Vec<&'a str>,
    /// Why not, for each of them.
    ignored_because: Vec<&'a str>,
    /// The start of the time range here, or null if it is open.
    from: Option<i64>,
    /// Its end, which is not included.
    to: Option<i64>,
}

impl<'a> TranslationJson<'a> {
    fn of(translated: &'a Translated) -> Self {
        let range = translated.predicate.time_range();
        TranslationJson {
            predicate: translated.predicate.to_string(),
            precision: translated.precision,
            ignored: translated.ignored.iter().map(|it| it.condition.as_str()).collect(),
            ignored_because: translated.ignored.iter().map(|it| it.why.as_str()).collect(),
            from: range.and_then(Span::from),
            to: range.and_then(Span::to),
        }
    }
}

impl Translated {
    /// As `erebus translate` gives it, for the input with that name.
    pub fn to_json(&self, at: &str) -> Json {
        #[derive(Serialize)]
        struct Placed<'a> {
            at: &'a str,
            #[serde(flatten)]
            translation: TranslationJson<'a>,
        }
        json!(Placed { at, translation: TranslationJson::of(self) })
    }
}

/// Dropped records that a search for the question's names and values found.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Likely"))]
pub(super) struct LikelyJson<'a> {
    at: &'a str,
    location: Option<&'a str>,
    /// The part of the question that they were found by.
    condition: &'a str,
    /// Whether it was found by its `name`, or by its `value` alone.
    by: &'a str,
    count: u64,
    reasons: &'a BTreeMap<Reason, u64>,
    late: Option<&'a Late>,
    fix: Option<FixJson<'a>>,
    decided_by: Vec<DecisionJson<'a>>,
    samples: Vec<RecordJson<'a>>,
}

impl<'a> LikelyJson<'a> {
    pub(super) fn of(Likely { finding, condition, is_by_name }: &'a Likely) -> Self {
        LikelyJson {
            at: &finding.at,
            location: finding.location.as_deref(),
            condition: &condition.text,
            by: if *is_by_name { "name" } else { "value" },
            count: finding.count,
            reasons: &finding.reasons,
            late: finding.late.as_ref(),
            fix: finding.fix.as_ref().map(FixJson::of),
            decided_by: DecisionJson::all(&finding.groups),
            samples: RecordJson::all(&finding.samples),
        }
    }
}

/// Which parts of a filter's condition rejected the records, and what would admit them.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Fix"))]
struct FixJson<'a> {
    /// How many records this goes by. It is at most 10,000.
    examined: u64,
    rejected_by: Vec<RejectionJson<'a>>,
    /// Why the filter's condition is not known in full.
    condition_lacks: Option<&'a str>,
    /// How many a later filter would have dropped anyway.
    dropped_later: u64,
    /// The same, by filter.
    later: BTreeMap<&'a str, u64>,
}

/// One part of a filter's condition.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Rejection"))]
struct RejectionJson<'a> {
    conjunct: &'a str,
    /// How many records it rejected.
    count: u64,
    /// The value that it tests.
    subject: Option<&'a str>,
    least: Option<Json>,
    greatest: Option<Json>,
    commonest: Vec<ValueCount>,
    /// The least change that would admit a record.
    admits_one: Option<Admission<'a>>,
    /// The least change that would admit them all.
    admits_all: Option<&'a str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ValueCount"))]
struct ValueCount {
    value: Json,
    count: u64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Admission"))]
struct Admission<'a> {
    change: &'a str,
    count: u64,
}

impl<'a> FixJson<'a> {
    fn of(fix: &'a Fix) -> Self {
        let rejections = fix.rejections.iter().map(|rejection| {
            let values = rejection.values.iter().take(VALUES_LISTED);
            RejectionJson {
                conjunct: &rejection.conjunct,
                count: rejection.count,
                subject: rejection.subject.as_deref(),
                least: rejection.range.as_ref().map(|(least, _)| least.to_json()),
                greatest: rejection.range.as_ref().map(|(_, greatest)| greatest.to_json()),
                commonest: values
                    .map(|(value, count)| ValueCount { value: value.to_json(), count: *count })
                    .collect(),
                admits_one: rejection
                    .admits_one
                    .as_ref()
                    .map(|(change, count)| Admission { change, count: *count }),
                admits_all: rejection.admits_all.as_deref(),
            }
        });
        FixJson {
            examined: fix.examined,
            rejected_by: rejections.collect(),
            condition_lacks: fix.lacks.as_deref(),
            dropped_later: fix.dropped_later,
            later: fix.later.iter().map(|(filter, (count, _))| (filter.as_str(), *count)).collect(),
        }
    }
}

/// Why some records may not have been seen. A bound of null is open.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Gap"))]
#[serde(tag = "cause", rename_all = "snake_case")]
pub(in crate::render) enum GapJson {
    /// They had to leave memory before they were archived.
    Evicted { from: Option<i64>, to: Option<i64> },
    /// They came before a restore, or were lost with a killed TaskManager.
    Restored { from: Option<i64>, to: Option<i64> },
    /// They could not be recorded.
    Unrecorded { from: Option<i64>, to: Option<i64> },
    /// They have left the archive.
    Expired { from: Option<i64>, to: Option<i64> },
    /// Recording was paused.
    Paused { from: Option<i64>, to: Option<i64> },
    /// The question was too costly to evaluate for them.
    Costly { from: Option<i64>, to: Option<i64> },
    /// A subtask did not answer.
    Silent { subtask: u32 },
    /// The job stopped short of the range.
    Stopped { watermark: Option<i64> },
    /// The question was withdrawn short of the range.
    Withdrawn,
    /// It is not known whether a failover repeated them.
    Failover,
    /// A mapping on the way failed its check.
    Mapping,
    /// A file is damaged.
    Damaged,
}

impl GapJson {
    pub(in crate::render) fn of(lack: &Lack) -> GapJson {
        match *lack {
            Lack::Evicted(it) | Lack::Unarchived(it) => {
                GapJson::Evicted { from: it.from(), to: it.to() }
            }
            Lack::BeforeRestore(it) => GapJson::Restored { from: it.from(), to: it.to() },
            Lack::Unrecorded(it) => GapJson::Unrecorded { from: it.from(), to: it.to() },
            Lack::Expired(it) => GapJson::Expired { from: it.from(), to: it.to() },
            Lack::Paused(it) => GapJson::Paused { from: it.from(), to: it.to() },
            Lack::Costly(it) => GapJson::Costly { from: it.from(), to: it.to() },
            Lack::Silent { subtask } => GapJson::Silent { subtask },
            Lack::Stopped { watermark } => GapJson::Stopped { watermark },
            Lack::Withdrawn => GapJson::Withdrawn,
            Lack::Failover => GapJson::Failover,
            Lack::Mapping => GapJson::Mapping,
            Lack::Damaged => GapJson::Damaged,
        }
    }
}
