//! What keyed operators received and emitted.

use serde::Serialize;
use serde_json::Value as Json;

use super::records::{DecisionJson, PlacedJson, RecordJson, StepJson};
use crate::explain::answer::pattern::Matching;
use crate::explain::answer::pattern::tally::{Outcome, StageTally};
use crate::explain::answer::story::Story;
use crate::explain::answer::{Finding, Row};
use crate::lang::value::Value;

/// Of a story, which may have thousands.
const CALLS_LISTED: usize = 100;

/// What one keyed operator or window received and emitted. Its lists have up to 100 entries.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ByKey"))]
pub(super) struct KeyedJson<'a> {
    /// The operator.
    at: &'a str,
    #[serde(flatten)]
    counts: Option<Counts>,
    #[serde(flatten)]
    story: Option<StoryJson<'a>>,
}

/// A window has none.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Counts"))]
struct Counts {
    /// How many records it received, by input.
    saw: serde_json::Map<String, Json>,
    emitted: u64,
    /// How many it sent to side outputs.
    aside: u64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Story"))]
struct StoryJson<'a> {
    /// The key, if there is just one.
    key: Option<Json>,
    /// What it received and emitted, in order.
    facts: Vec<PlacedJson<'a>>,
    calls: Vec<CallJson<'a>>,
    /// The timers and windows that the key has now, or had when they were discarded.
    held: Vec<RecordJson<'a>>,
    decided_by: Vec<DecisionJson<'a>>,
    pattern: Option<PatternJson<'a>>,
}

/// One call of a function.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Call"))]
struct CallJson<'a> {
    took: Option<PlacedJson<'a>>,
    steps: Vec<StepJson<'a>>,
    gave: Vec<RecordJson<'a>>,
}

/// How far a pattern's matches got.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Pattern"))]
struct PatternJson<'a> {
    stages: Vec<StageTally>,
    attempts: Vec<AttemptJson<'a>>,
    /// How many events were late.
    late: usize,
    /// How many wait for a watermark, to be sorted.
    unsorted: usize,
}

/// All the partial matches that began with one event.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Attempt"))]
struct AttemptJson<'a> {
    /// That event's timestamp.
    began: i64,
    outcome: Outcome,
    /// The stage at which it stands or ended.
    stage: Option<&'a str>,
}

impl<'a> KeyedJson<'a> {
    /// `findings` are an operator's inputs, and then its output.
    pub(super) fn of_counts(findings: &'a [Finding]) -> Option<Self> {
        let (output, inputs) = findings.split_last()?;
        let saw =
            inputs.iter().map(|it| (it.side.as_deref().unwrap_or("input").into(), it.count.into()));
        let counts =
            Counts { saw: saw.collect(), emitted: output.count, aside: findings[0].sent_aside() };
        Some(KeyedJson { at: &output.operator, counts: Some(counts), story: None })
    }

    pub(super) fn of_story(story: &'a Story) -> Option<Self> {
        let placed = |row: &'a Row| {
            let side = story.sides.iter().find(|side| side.input == row.input);
            PlacedJson::of(side.map_or("", |side| &side.at), row)
        };
        let calls = story.calls.iter().take(CALLS_LISTED).map(|call| CallJson {
            took: call.came.as_ref().map(placed),
            steps: StepJson::all(call.steps()),
            gave: RecordJson::all(&call.gave),
        });
        let told = StoryJson {
            key: story.key.as_ref().map(Value::to_json),
            facts: story.rows.iter().take(CALLS_LISTED).map(placed).collect(),
            calls: calls.collect(),
            held: story.held.iter().take(CALLS_LISTED).map(RecordJson::of).collect(),
            decided_by: DecisionJson::all(&story.groups),
            pattern: story.matching().map(PatternJson::of),
        };
        let counted = match story.first().relations.groups() {
            true => KeyedJson { at: &story.first().operator, counts: None, story: None },
            false => KeyedJson::of_counts(&story.sides)?,
        };
        Some(KeyedJson { story: Some(told), ..counted })
    }
}

impl<'a> PatternJson<'a> {
    fn of(matching: &'a Matching) -> Self {
        let attempts = matching.attempts.iter().take(CALLS_LISTED).map(|attempt| {
            let (outcome, stage) = matching.outcome(attempt);
            AttemptJson { began: attempt.id.0, outcome, stage }
        });
        PatternJson {
            stages: matching.tallies(),
            attempts: attempts.collect(),
            late: matching.late.len(),
            unsorted: matching.unsorted.len(),
        }
    }
}
