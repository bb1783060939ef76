//! Merges what the probes found into a verdict and its causes.

mod ancestry;
mod attempts;
pub(crate) mod because;
mod builder;
pub(crate) mod decision;
pub(crate) mod ends;
pub(crate) mod failure;
mod fetch;
pub(crate) mod fix;
mod gather;
pub(crate) mod hints;
mod inside;
pub(crate) mod late;
pub(crate) mod likely;
pub(crate) mod marker;
pub(crate) mod near;
pub(crate) mod open;
pub(crate) mod outliers;
pub(crate) mod outlook;
mod part;
pub(crate) mod partner;
pub(crate) mod passed_over;
pub(crate) mod past;
pub(crate) mod pattern;
pub(crate) mod range;
pub(crate) mod rejection;
mod replay;
mod replies;
pub(crate) mod row;
pub(crate) mod sql;
pub(crate) mod step;
mod stored;
pub(crate) mod story;
mod tuples;
pub(crate) mod turn;
pub(crate) mod waiting;

use std::collections::BTreeMap;

use because::Misplaced;
pub use because::Sharpness;
pub use builder::AnswerBuilder;
pub(crate) use ends::{Intake, Pending};
pub(crate) use failure::Failed;
pub(crate) use fetch::History;
pub use fetch::{Fetch, Reading};
pub(crate) use fix::Fix;
use hints::Hint;
use late::Late;
pub use likely::Trail;
use outlook::Outlook;
pub use range::Bounds;
pub use replies::Replies;
pub use row::Row;
use waiting::Waiting;

use crate::explain::check::Never;
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::graph::sql::{Changes, Sql};
use crate::model::graph::{Endpoint, InputId, Refutation, Relations};
use crate::model::question::Condition;
use crate::model::request::{Asked, Request};
use crate::model::run::RunInfo;
use crate::model::translate::{Precision, Role, Translated};
use crate::record::channel::{Damage, Histogram, RunState};

/// Whether the result is there. The first of these that applies is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// A result certainly satisfies the predicate.
    Met,
    /// One possibly does, or a gap, a failure or a stop could hide one.
    Unknown,
    /// Something that could give one is still open, or the input has not reached the end of the
    /// range.
    Waiting,
    /// None of the others applies.
    Missing,
}

impl Verdict {
    /// As the command prints it in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Met => "met",
            Verdict::Unknown => "unknown",
            Verdict::Waiting => "waiting",
            Verdict::Missing => "missing",
        }
    }
}

/// How complete one input's finding is, over all its subtasks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    /// More tuples in the range may come.
    Running,
    /// All that were in the range have been seen.
    Complete,
    /// Some may not have been, for the reasons that its lacks give.
    Incomplete,
    /// Empty, because no tuple here could lead to such a result.
    Unsatisfiable,
    /// Empty, because all that could has left history. This rules nothing out.
    BeforeHistory,
}

impl Marker {
    /// As the command prints it.
    pub fn name(self) -> &'static str {
        match self {
            Marker::Running => "running",
            Marker::Complete => "complete",
            Marker::Incomplete => "incomplete",
            Marker::Unsatisfiable | Marker::BeforeHistory => "empty",
        }
    }

    /// Why it is empty.
    pub fn why(self) -> Option<&'static str> {
        match self {
            Marker::Unsatisfiable => Some("unsatisfiable"),
            Marker::BeforeHistory => Some("before_history"),
            _ => None,
        }
    }
}

/// A reason why an input's tuples may not all have been seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    /// Tuples of these times have left memory.
    Evicted(Span),
    /// Evicted on its way to the archive, which may hold what came before.
    Unarchived(Span),
    /// Tuples of these times may have passed before a restore, with no record at hand.
    BeforeRestore(Span),
    /// Tuples of these times could not be recorded.
    Unrecorded(Span),
    /// It has outlived the archive's retention.
    Expired(Span),
    /// Tuples of these times went by while recording was paused.
    Paused(Span),
    /// The job has not evaluated these tuples, since the question takes more time than it is given.
    Costly(Span),
    /// A subtask has not answered.
    Silent {
        /// Its number, counted from 0.
        subtask: u32,
    },
    /// The job ended before its watermark had passed the range.
    Stopped {
        /// How far it had come.
        watermark: Option<i64>,
    },
    /// The question was withdrawn before that, and the job has ended since.
    Withdrawn,
    /// Tuples that came before a failover are left out, though not all were seen to come again.
    Failover,
    /// A file with some of its tuples cannot be read.
    Damaged,
    /// The question was translated by a mapping that has since failed.
    Mapping,
}

/// What a count is, where it is not exact.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bound {
    AtLeast,
    AtMost,
}

/// What one input found.
#[derive(Debug, Clone)]
pub struct Finding {
    /// The input.
    pub input: InputId,
    /// Its name, such as `F3` or `J1.left`.
    pub at: String,
    /// Its operator's name.
    pub operator: String,
    /// Which of that operator's sides it is, if there are several.
    pub side: Option<String>,
    /// What the graph file calls that operator's kind.
    pub kind_name: &'static str,
    /// What that operator does to tuples.
    pub relations: Relations,
    pub(crate) is_interval_join: bool,
    pub(crate) is_broadcast: bool,
    /// The file and line of its function.
    pub location: Option<String>,
    /// What its operator reads or writes, if that is a source or a sink.
    pub(crate) endpoint: Option<Endpoint>,
    /// Whether no operator between it and the results gives tuples new timestamps.
    pub(crate) keeps_its_time: bool,
    /// Whether a keyed operator on the way took its samples all the same.
    pub(crate) came_another_way: bool,
    /// The side outputs that its operator has sent tuples to, and that nothing reads from it.
    pub(crate) unread_tags: Vec<String>,
    pub(crate) key_lacks_equals: bool,
    /// The question as it applies here.
    pub translated: Translated,
    /// The part of `--where` that applied here.
    pub(crate) narrowed_by: Option<String>,
    pub(crate) marker: Marker,
    /// Why some tuples may not have been seen.
    pub lacks: Vec<Lack>,
    /// How many tuples possibly match, whatever the limit.
    pub count: u64,
    /// Of those, the tuples that match whatever their unknown values are.
    pub(crate) certain: u64,
    pub(crate) reasons: BTreeMap<Reason, u64>,
    /// How many matching rows were recorded, with those that take others back or were taken back.
    pub(crate) recorded: u64,
    /// Whether the count is only the most that it can be, or only the least.
    pub(crate) bound: Option<Bound>,
    /// How rows take earlier ones back here, if they can.
    pub(crate) changes: Option<Changes>,
    /// What a query's plan says of its operator.
    pub(crate) sql: Option<Sql>,
    /// Lacks the tuples of any report that has no histogram.
    pub times: Histogram,
    /// Tuples that were counted but not sent, because the channel was slow or full.
    pub dropped: u64,
    /// A few of them, to show.
    pub samples: Vec<Row>,
    /// How late they were, if any was.
    pub late: Option<Late>,
    pub(crate) fix: Option<Fix>,
    /// The tuples that have been read, by the line of a traced function that decided on them.
    pub(crate) groups: Vec<decision::Group>,
    /// How long an asynchronous call of its operator may take.
    pub(crate) timeout: Option<i64>,
    /// Of the certain ones, those that came after the last checkpoint that completed.
    pub(crate) unsettled: u64,
    pub(crate) subtasks: usize,
    /// The lowest of its subtasks'.
    pub watermark: Option<i64>,
    /// The first timestamp from which nothing has been evicted or lost, if anything has.
    pub history_start: Option<i64>,
}

impl Finding {
    pub(crate) fn is_witness(&self) -> bool {
        self.translated.role == Role::Witness
    }

    /// How many tuples a keyed operator sent to side outputs, if this is its first input.
    pub(crate) fn sent_aside(&self) -> u64 {
        self.reasons.get(&Reason::Aside).copied().unwrap_or(0)
    }

    /// The sharpest comes first. Of those that are as sharp, one whose tuples a later filter would
    /// drop anyway comes last, and otherwise the nearest to the results comes first.
    pub(crate) fn rank(&self) -> (bool, usize, bool, usize) {
        let Translated { precision, ignored, distance, .. } = &self.translated;
        let is_futile = self.fix.as_ref().is_some_and(|fix| fix.dropped_later == fix.examined);
        (*precision == Precision::None, ignored.len(), is_futile, *distance)
    }
}

/// An operator on the way to the results that may drop tuples unseen.
#[derive(Debug, Clone)]
pub struct Unwatched {
    /// The operator's name.
    pub name: String,
    /// What the graph file calls its kind.
    pub kind_name: &'static str,
    /// What it may lose unseen, in words that follow "may drop".
    pub may_drop: String,
    /// The file and line of its function.
    pub location: Option<String>,
    /// Whether all that it takes and gives is recorded by key.
    pub(crate) is_keyed: bool,
    /// Whether its function is traced, so that what it loses is seen, although not counted.
    pub is_traced: bool,
    /// Why it is not, in words that follow "because".
    pub refusal: Option<String>,
    /// Tuples in and out since its subtasks started, if they have been heard from.
    pub counts: Option<(u64, u64)>,
}

/// All that is known of one request: the findings from which the verdict follows, and their causes.
#[derive(Debug, Clone)]
pub struct Answer {
    /// The run that was asked.
    pub run: RunInfo,
    /// Whether that run goes on.
    pub run_state: RunState,
    /// The request that it answers.
    pub request: Request,
    /// That request's question.
    pub asked: Asked,
    /// Whether the job is still evaluating it.
    pub is_active: bool,
    /// One per watched input, upstream first.
    pub findings: Vec<Finding>,
    /// The operators on the way that may lose tuples uncounted.
    pub unwatched: Vec<Unwatched>,
    /// The others on the way whose functions are not traced, each with why.
    pub(crate) refusals: Vec<(String, String)>,
    /// The operators on the way that fold tuples into others, or turn the results into text.
    pub(crate) computing: Vec<String>,
    /// The one sink that the results are turned into text for, if they are seen before that.
    pub(crate) text_sink: Option<(String, Option<Endpoint>)>,
    /// The exceptions of operators on the way.
    pub failures: Vec<Failed>,
    /// The files that were skipped.
    pub damage: Vec<Damage>,
    /// Whether no tuple at all could satisfy the question.
    pub(crate) is_unsatisfiable: bool,
    /// The proof, if there is one, that the job cannot give such a result.
    pub never: Option<Never>,
    pub(crate) uses_arrival_time: bool,
    pub(crate) intakes: Vec<Intake>,
    pub(crate) outlook: Outlook,
    /// What holds a result back, whatever the verdict, unless that is `met`.
    pub waiting: Option<Waiting>,
    /// Why the range may be other than what was meant.
    pub hint: Option<Hint>,
    /// Results that have reached the sink, and are not committed.
    pub pending: Option<Pending>,
    /// Mappings on the way that have failed.
    pub refuted: Vec<Refutation>,
    /// Paths of the question into JSON that tuples were tested on, and that none had.
    pub absent_paths: Vec<String>,
    /// Whether recording is paused now.
    pub is_paused: bool,
    /// An earlier run of the job that saw time in the range of which this answer has no record.
    pub(crate) earlier_run: Option<String>,
    /// The question's conditions, as clues to its record.
    pub(crate) conditions: Vec<Condition>,
    pub(crate) misplaced: Option<Misplaced>,
    /// Whether every way to the results leads through such a side output.
    pub(crate) is_cut_off: bool,
    /// What [`AnswerBuilder::look_closer`] has found.
    pub trail: Trail,
}

impl Answer {
    /// The findings whose tuples are the results that were asked about.
    pub fn witnesses(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_witness())
    }

    /// The tuples that it shows of its findings.
    pub fn samples_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        let likely = self.trail.drops.iter_mut().map(|likely| &mut likely.finding);
        // No provenance is recorded of a source's messages.
        let made = likely.filter(|finding| !finding.relations.reads());
        self.findings.iter_mut().chain(made).flat_map(|finding| &mut finding.samples)
    }

    /// Those upstream that dropped something, the best first.
    pub(crate) fn ranked(&self) -> Vec<&Finding> {
        let unrelated = self.findings.iter().filter(|it| it.count > 0 && self.is_unrelated(it));
        self.suspects().into_iter().map(|suspect| suspect.finding).chain(unrelated).collect()
    }

    /// Whether nothing can have been dropped there unseen.
    pub(crate) fn sees_whole(&self, finding: &Finding) -> bool {
        finding.lacks.is_empty()
            && self.unwatched.iter().all(|other| other.name != finding.operator)
    }

    /// The operators on the way that may lose tuples with nothing seen of it.
    pub(crate) fn untraced(&self) -> impl DoubleEndedIterator<Item = &Unwatched> {
        self.unwatched.iter().filter(|it| !it.is_traced)
    }

    pub(crate) fn range(&self) -> Span {
        self.asked.range()
    }

    /// Whether there is neither a result nor a dropped tuple to show.
    pub(crate) fn found_nothing(&self) -> bool {
        let is_nothing = |it: &Finding| {
            it.count == 0 || it.translated.role == Role::Keyed || self.is_unrelated(it)
        };
        self.findings.iter().all(is_nothing)
            && self.trail.drops.is_empty()
            && self.trail.taken_back.is_none()
            && self.trail.deleted.is_none()
    }

    /// For each operator that `--key` applies to, its inputs and then its output.
    pub(crate) fn by_key(&self) -> impl Iterator<Item = &[Finding]> {
        let is_looked_up = |group: &&[Finding]| group[0].translated.role == Role::Keyed;
        self.findings.chunk_by(|a, b| a.operator == b.operator).filter(is_looked_up)
    }

    pub(crate) fn story_at(&self, operator: &str) -> Option<&story::Story> {
        self.trail.stories.iter().find(|story| story.first().operator == operator)
    }

    /// Whether some of the way is Flink SQL, whose losses take a closer look to find.
    pub fn has_sql(&self) -> bool {
        self.findings.iter().any(|finding| finding.sql.is_some())
    }

    /// What the findings amount to.
    pub fn verdict(&self) -> Verdict {
        let any = |test: fn(&Finding) -> bool| self.witnesses().any(test);
        if any(|witness| witness.certain > 0) {
            Verdict::Met
        } else if self.is_unsatisfiable {
            Verdict::Missing
        } else if !any(|_| true)
            || any(|witness| witness.count > 0 || !witness.lacks.is_empty())
            || self.is_down()
        {
            Verdict::Unknown
        } else if self.outlook.is_open {
            Verdict::Waiting
        } else {
            Verdict::Missing
        }
    }

    /// Whether tasks stopped short of the range, as they also do when the job fails over.
    pub fn is_interrupted(&self) -> bool {
        self.findings
            .iter()
            .flat_map(|finding| &finding.lacks)
            .any(|lack| matches!(lack, Lack::Stopped { .. }))
    }

    /// Whether following it would tell more.
    pub fn has_more_to_come(&self) -> bool {
        self.is_active && (self.is_awaited() || self.is_interrupted())
    }

    /// Whether tuples that the question is about may still come.
    pub(crate) fn is_awaited(&self) -> bool {
        let is_answered =
            !self.request.stands() && self.asked.to.is_none() && self.verdict() == Verdict::Met;
        let is_held =
            self.run_state == RunState::Running && self.waiting.is_some() && self.outlook.is_open;
        (self.is_running() || is_held) && !self.outlook.is_past && !is_answered
    }

    /// Whether tuples in its range may still come, even if the verdict is about those so far.
    pub fn is_running(&self) -> bool {
        self.findings.iter().any(|finding| finding.marker == Marker::Running)
    }
}
