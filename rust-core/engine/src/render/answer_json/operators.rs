//! What is known of the operators on the way, apart from their records.

use serde::Serialize;
use serde_json::Value as Json;

use crate::explain::answer::{Failed, Intake, Unwatched};
use crate::lang::time::Span;
use crate::model::graph::Endpoint;
use crate::record::channel::{Exception, Origin};

/// An operator that may drop records without their being counted.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Unwatched"))]
pub(super) struct UnwatchedJson<'a> {
    at: &'a str,
    kind: &'a str,
    /// What it may drop, in words.
    may_drop: &'a str,
    /// How many records it has received since it last started.
    #[serde(rename = "in")]
    received: Option<u64>,
    /// How many it has emitted.
    out: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_traced_because: Option<&'a str>,
}

impl<'a> UnwatchedJson<'a> {
    pub(super) fn of(operator: &'a Unwatched) -> Self {
        let (received, out) = operator.counts.unzip();
        UnwatchedJson {
            at: &operator.name,
            kind: operator.kind_name,
            may_drop: &operator.may_drop,
            received,
            out,
            not_traced_because: operator.refusal.as_deref(),
        }
    }
}

/// Two timestamps, both included.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Span"))]
pub(super) struct SpanJson {
    first: i64,
    last: i64,
}

impl SpanJson {
    pub(super) fn of(span: Span) -> SpanJson {
        SpanJson { first: span.first, last: span.last }
    }
}

/// A source, or an operator that assigns timestamps.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Source"))]
pub(super) struct SourceJson<'a> {
    at: &'a str,
    kind: &'a str,
    /// How many records it has emitted.
    total: u64,
    /// How many of those were in the time that could matter.
    in_range: Option<CountRange>,
    /// The timestamps that it has seen.
    seen: Option<SpanJson>,
    /// A stretch of the range in which it emitted nothing, if that stands out.
    hole: Option<SpanJson>,
    /// What it reads.
    endpoint: Option<&'a Endpoint>,
    /// Whether a subtask is unheard of, or counts only from a restart.
    partial: bool,
    /// How many messages it read before decoding, if it tells.
    read: Option<u64>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "CountRange"))]
struct CountRange {
    least: u64,
    most: u64,
}

impl<'a> SourceJson<'a> {
    pub(super) fn of(intake: &'a Intake) -> Self {
        SourceJson {
            at: &intake.at,
            kind: intake.kind_name,
            total: intake.total,
            in_range: intake.in_range.map(|(least, most)| CountRange { least, most }),
            seen: intake.seen.map(SpanJson::of),
            hole: intake.hole.map(SpanJson::of),
            endpoint: intake.endpoint.as_ref(),
            partial: intake.is_partial,
            read: intake.read,
        }
    }
}

/// An exception of one class from one place, however often it was thrown.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Failure"))]
pub(super) struct FailureJson<'a> {
    /// The operators that may have thrown it.
    at: &'a [String],
    subtask: u32,
    /// Whether it ended the task. A function upstream in the chain may catch it instead.
    fatal: bool,
    /// Whether it came from the `keyBy` or the partitioner after the operator.
    in_routing: bool,
    /// Whether it came as Flink serialised the operator's output.
    in_serialising: bool,
    /// The exception, and then its root cause.
    exceptions: &'a [Exception],
    /// The file and line of the job's own code.
    location: Option<&'a str>,
    /// The timestamp of the record that the operator was working on.
    rowtime: Option<i64>,
    /// That record's fields.
    tuple: Option<&'a Json>,
    kafka: Option<&'a Origin>,
    first_thrown_at: i64,
    thrown_at: i64,
    times: u64,
    /// How often the subtask has been restarted in this run.
    restarts: u32,
}

impl<'a> FailureJson<'a> {
    pub(super) fn of(failed: &'a Failed) -> Self {
        let latest = &failed.latest;
        FailureJson {
            at: &failed.at,
            subtask: latest.subtask,
            fatal: latest.is_fatal,
            in_routing: latest.is_in_routing,
            in_serialising: latest.is_in_serialising,
            exceptions: &latest.exceptions,
            location: latest.location.as_deref(),
            rowtime: latest.in_hand.as_ref().and_then(|in_hand| in_hand.rowtime),
            tuple: latest.in_hand.as_ref().map(|in_hand| &in_hand.tuple),
            kafka: latest.origin.as_ref(),
            first_thrown_at: failed.first_thrown_at,
            thrown_at: latest.thrown_at,
            times: failed.times,
            restarts: failed.restarts,
        }
    }
}
