//! The answer for programs. `answer.schema.json` is made from these types and their comments.

mod findings;
mod operators;
mod records;
mod stories;

use serde::Serialize;
use serde_json::{Value as Json, json};

pub(super) use self::findings::GapJson;
use self::findings::{FindingJson, LikelyJson};
use self::operators::{FailureJson, SourceJson, SpanJson, UnwatchedJson};
pub(super) use self::records::RecordJson;
pub use self::records::tuple_json;
use self::records::{DecisionJson, PlacedJson};
use self::stories::KeyedJson;
use crate::explain::answer::because::Grade;
use crate::explain::answer::hints::Slip;
use crate::explain::answer::waiting::Waiting;
use crate::explain::answer::{Answer, Pending};
use crate::explain::check::Never;
use crate::explain::provenance::{Without, WithoutJson};
use crate::lang::time::Zone;
use crate::model::graph::Refutation;
use crate::record::channel::{Damage, RunState};

/// What `erebus ask` and `erebus show` print with `--format json`. Times are in epoch milliseconds.
/// Later releases may add fields, and values to the lists of kinds, causes and reasons.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Answer"))]
struct AnswerJson<'a> {
    /// The question's id.
    id: &'a str,
    /// `met`, `missing`, `waiting` or `unknown`.
    verdict: &'a str,
    /// The cause, or null if the result is there and can be read.
    because: Option<BecauseJson>,
    job: &'a str,
    run: &'a str,
    state: RunState,
    /// Whether the job still evaluates the question.
    active: bool,
    /// The condition, as it was asked.
    predicate: &'a str,
    /// The sink or operator that it is about.
    of: &'a str,
    #[serde(rename = "where")]
    narrowing: Option<&'a str>,
    /// The start of the time range, or null if it is open.
    from: Option<i64>,
    /// Its end, which is not included.
    to: Option<i64>,
    zone: &'a str,
    /// One for each watched input, upstream first, also where nothing was found.
    operators: Vec<FindingJson<'a>>,
    /// The operators on the way that may drop records unseen.
    unwatched: Vec<UnwatchedJson<'a>>,
    /// Those whose losses are seen by tracing, and are not counted.
    traced: Vec<UnwatchedJson<'a>>,
    /// The other operators on the way whose functions are not traced.
    untraced: Vec<UntracedJson<'a>>,
    /// Where a loop, an evictor or an open call has records that may bear on the question.
    passed_over: Vec<PassedOverJson<'a>>,
    /// Whether records are placed by `event` time or by `arrival`.
    time: &'a str,
    failures: Vec<FailureJson<'a>>,
    /// The proof, if there is one, that the job cannot produce such a result.
    never: Option<&'a Never>,
    /// What holds a result back.
    waiting: Option<&'a Waiting>,
    /// Why the time range may be other than what was meant.
    hints: Vec<HintJson>,
    sources: Vec<SourceJson<'a>>,
    uncommitted: Option<&'a Pending>,
    /// What was given as `--key`.
    key: Option<&'a str>,
    by_key: Vec<KeyedJson<'a>>,
    likely: Vec<LikelyJson<'a>>,
    /// The records that came nearest, if the one asked for was not found.
    nearest: Option<NearestJson<'a>>,
    retracted: Option<RetractedJson<'a>>,
    /// What was given as `--mapping`.
    mappings: &'a [String],
    /// The inputs that found something, the likeliest cause first.
    ranked: Vec<&'a str>,
    /// The mappings that failed their check against samples.
    refuted: &'a [Refutation],
    /// The question's paths into JSON or a map that no record had.
    absent_paths: &'a [String],
    /// The files that were skipped.
    damaged: &'a [Damage],
    /// Whether recording is paused now.
    paused: bool,
    /// An earlier run that may know of the time range.
    earlier_run: Option<&'a str>,
    notes: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    without: Option<WithoutJson<'a>>,
}

/// The one cause that leads the answer.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Because"))]
struct BecauseJson {
    /// The reason for which a record was dropped, such as `filtered`. Otherwise one of `failed`,
    /// `waiting`, `abandoned`, `passed_over`, `retracted`, `uncommitted`, `never`, `range`,
    /// `near_miss`, `elsewhere`, `misplaced_side_output`, `upstream`, `unwatched`, `gap` and
    /// `never_came`. A pattern has `not_begun`, `rejected`, `broken`, `negated`, `timed_out` and
    /// `discarded` too.
    kind: String,
    /// The operator or the input.
    at: Option<String>,
    /// The file and line.
    location: Option<String>,
    grade: Grade,
    text: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Untraced"))]
struct UntracedJson<'a> {
    at: &'a str,
    because: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "PassedOver"))]
struct PassedOverJson<'a> {
    at: &'a str,
    decided_by: Vec<DecisionJson<'a>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Hint"))]
struct HintJson {
    #[serde(flatten)]
    slip: Slip,
    /// The timestamps that the job has seen.
    seen: SpanJson,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Nearest"))]
struct NearestJson<'a> {
    at: &'a str,
    samples: Vec<RecordJson<'a>>,
}

/// In SQL, the last such result that was taken back.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Retracted"))]
struct RetractedJson<'a> {
    at: &'a str,
    row: RecordJson<'a>,
    replaced_by: Option<RecordJson<'a>>,
    /// The row upstream that led to it.
    by: Option<PlacedJson<'a>>,
}

impl Answer {
    /// As `--format json` gives it, with the fates that `--without` has counted.
    pub fn to_json(&self, without: Option<&Without>) -> Json {
        let (asked, trail) = (&self.asked, &self.trail);
        let [unwatched, traced] = [false, true].map(|is_traced| {
            let own = self.unwatched.iter().filter(|it| it.is_traced == is_traced);
            own.map(UnwatchedJson::of).collect()
        });
        let because =
            self.told(&Zone::named(&asked.zone).unwrap_or_default()).map(|told| BecauseJson {
                kind: told.kind,
                at: told.at,
                location: told.location,
                grade: told.grade,
                text: told.text,
            });
        let counted = self.by_key().filter(|it| self.story_at(&it[0].operator).is_none());
        let stories = trail.stories.iter().filter_map(KeyedJson::of_story);
        let passed_over = trail.passed_over.iter().map(|it| PassedOverJson {
            at: &it.finding.at,
            decided_by: DecisionJson::all(&it.finding.groups),
        });
        let answer = AnswerJson {
            id: &self.request.id,
            verdict: self.verdict().name(),
            because,
            job: &self.run.job,
            run: &self.run.run,
            state: self.run_state,
            active: self.is_active,
            predicate: &asked.asked_as,
            of: &asked.of,
            narrowing: asked.narrowing.as_ref().map(|it| it.text.as_str()),
            from: asked.from,
            to: asked.to,
            zone: &asked.zone,
            operators: self.findings.iter().map(FindingJson::of).collect(),
            unwatched,
            traced,
            untraced: self
                .refusals
                .iter()
                .map(|(at, because)| UntracedJson { at, because })
                .collect(),
            passed_over: passed_over.collect(),
            time: if self.uses_arrival_time { "arrival" } else { "event" },
            failures: self.failures.iter().map(FailureJson::of).collect(),
            never: self.never.as_ref(),
            waiting: self.waiting.as_ref(),
            hints: self
                .hint
                .iter()
                .map(|it| HintJson { slip: it.slip, seen: SpanJson::of(it.seen) })
                .collect(),
            sources: self.intakes.iter().map(SourceJson::of).collect(),
            uncommitted: self.pending.as_ref(),
            key: self.request.errand.key(),
            by_key: counted.filter_map(KeyedJson::of_counts).chain(stories).collect(),
            likely: trail.drops.iter().map(LikelyJson::of).collect(),
            nearest: trail.near.as_ref().map(|it| NearestJson {
                at: &it.finding.at,
                samples: RecordJson::all(&it.finding.samples),
            }),
            retracted: trail.taken_back.as_ref().map(|it| RetractedJson {
                at: &it.at,
                row: RecordJson::of(&it.row),
                replaced_by: it.replaced_by.as_ref().map(RecordJson::of),
                by: it.by.as_ref().map(|(at, row)| PlacedJson::of(at, row)),
            }),
            mappings: &asked.mappings,
            ranked: self.ranked().iter().map(|finding| finding.at.as_str()).collect(),
            refuted: &self.refuted,
            absent_paths: &self.absent_paths,
            damaged: &self.damage,
            paused: self.is_paused,
            earlier_run: self.earlier_run.as_deref(),
            notes: &asked.notes,
            without: without.map(|without| without.to_json(self)),
        };
        json!(answer)
    }
}

#[cfg(test)]
mod tests {
    use schemars::generate::SchemaSettings;

    #[test]
    fn the_schema_is_that_of_the_answer() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/answer.schema.json");
        let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
        let schema =
            format!("{:#}\n", generator.into_root_schema_for::<super::AnswerJson>().as_value());
        if std::env::var_os("EREBUS_REWRITE").is_some() {
            std::fs::write(file, &schema).unwrap();
        }
        assert!(
            std::fs::read_to_string(file).unwrap() == schema,
            "{file} is stale: run make reference"
        );
    }
}
