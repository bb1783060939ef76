//! Merges what the probes found into a verdict and its causes.

mod ancestry;
mod attempts;
mod builder;
pub(crate) mod ends;
pub(crate) mod failure;
pub(crate) mod fix;
mod gather;
pub(crate) mod hints;
pub(crate) mod late;
pub(crate) mod marker;
pub(crate) mod open;
pub(crate) mod outliers;
pub(crate) mod outlook;
mod part;
pub(crate) mod partner;
pub(crate) mod range;
pub(crate) mod rejection;
mod replay;
pub(crate) mod row;
mod stored;
pub(crate) mod waiting;

use std::collections::BTreeMap;

pub use builder::AnswerBuilder;
pub(crate) use ends::{Intake, Pending};
pub(crate) use failure::Failed;
pub(crate) use fix::Fix;
use hints::Hint;
use late::Late;
use outlook::Outlook;
pub use partner::PartnerSearch;
pub use range::Bounds;
pub use row::Row;
use waiting::Waiting;

use crate::explain::check::Never;
use crate::lang::batch::Reason;
use crate::lang::time::Span;
use crate::model::graph::{InputId, Kind, Refutation};
use crate::model::request::Request;
use crate::model::run::RunInfo;
use crate::model::translate::{Precision, Role, Translated};
use crate::record::channel::{Damage, Histogram, RunState};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Met,
    Unknown,
    Waiting,
    Missing,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Met => "met",
            Verdict::Unknown => "unknown",
            Verdict::Waiting => "waiting",
            Verdict::Missing => "missing",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marker {
    Running,
    Complete,
    Incomplete,
    /// Empty, because no tuple here could lead to such a result.
    Unsatisfiable,
    /// Empty, because all that could has left history. This rules nothing out.
    BeforeHistory,
}

impl Marker {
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
    Evicted(Span),
    /// Evicted on its way to the archive, which may hold what came before.
    Unarchived(Span),
    BeforeRestore(Span),
    Unrecorded(Span),
    /// It has outlived the archive's retention.
    Expired(Span),
    Paused(Span),
    /// The job has not evaluated these tuples, since the question takes more time than it is given.
    Costly(Span),
    Silent {
        subtask: u32,
    },
    /// The job ended before its watermark had passed the range.
    Stopped {
        watermark: Option<i64>,
    },
    /// The question was withdrawn before that, and the job has ended since.
    Withdrawn,
    /// Tuples that came before a failover are left out, though not all were seen to come again.
    Failover,
    Damaged,
    /// The question was translated by a mapping that has since failed.
    Mapping,
}

/// What one input found.
#[derive(Debug, Clone)]
pub struct Finding {
    pub input: InputId,
    pub at: String,
    pub operator: String,
    pub side: Option<String>,
    pub kind: Kind,
    pub(crate) is_interval_join: bool,
    pub(crate) is_broadcast: bool,
    pub location: Option<String>,
    pub translated: Translated,
    /// The part of `--where` that applied here.
    pub(crate) narrowed_by: Option<String>,
    pub(crate) marker: Marker,
    pub lacks: Vec<Lack>,
    pub count: u64,
    /// Of those, the tuples that match whatever their unknown values are.
    pub(crate) certain: u64,
    pub(crate) reasons: BTreeMap<Reason, u64>,
    /// Lacks the tuples of any report that has no histogram.
    pub times: Histogram,
    /// Tuples that were counted but not sent, because the channel was slow.
    pub dropped: u64,
    pub samples: Vec<Row>,
    pub late: Option<Late>,
    pub(crate) fix: Option<Fix>,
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
    pub name: String,
    pub kind: Kind,
    pub may_drop: String,
    /// Tuples in and out since its subtasks started, if they have been heard from.
    pub counts: Option<(u64, u64)>,
}

#[derive(Debug, Clone)]
pub struct Answer {
    pub run: RunInfo,
    pub run_state: RunState,
    pub request: Request,
    /// Whether the job is still evaluating it.
    pub is_active: bool,
    /// One per watched input, upstream first.
    pub findings: Vec<Finding>,
    pub unwatched: Vec<Unwatched>,
    /// The operators on the way that fold tuples into others, or turn the results into text.
    pub(crate) computing: Vec<String>,
    pub failures: Vec<Failed>,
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
    pub hint: Option<Hint>,
    pub pending: Option<Pending>,
    /// Mappings on the way that have failed.
    pub refuted: Vec<Refutation>,
    /// Paths of the question into JSON that tuples were tested on, and that none had.
    pub absent_paths: Vec<String>,
    pub is_paused: bool,
    /// An earlier run of the job that saw time in the range of which this answer has no record.
    pub(crate) earlier_run: Option<String>,
}

impl Answer {
    pub fn witnesses(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_witness())
    }

    /// Those upstream that dropped something, the best first.
    pub(crate) fn ranked(&self) -> Vec<&Finding> {
        let mut found: Vec<_> = self
            .findings
            .iter()
            .filter(|finding| finding.translated.role == Role::Upstream && finding.count > 0)
            .collect();
        found.sort_by_key(|finding| finding.rank());
        found
    }

    /// Whether nothing can have been dropped there unseen.
    pub(crate) fn sees_whole(&self, finding: &Finding) -> bool {
        finding.lacks.is_empty()
            && self.unwatched.iter().all(|other| other.name != finding.operator)
    }

    pub(crate) fn range(&self) -> Span {
        Span::from_to(self.request.from, self.request.to).unwrap_or(Span::ALL)
    }

    /// Whether there is neither a result nor a dropped tuple to show.
    pub(crate) fn found_nothing(&self) -> bool {
        self.findings
            .iter()
            .all(|finding| finding.count == 0 || finding.translated.role == Role::Keyed)
    }

    /// For each operator that `--key` applies to, its inputs and then its output.
    pub(crate) fn by_key(&self) -> impl Iterator<Item = &[Finding]> {
        let is_looked_up = |group: &&[Finding]| group[0].translated.role == Role::Keyed;
        self.findings.chunk_by(|a, b| a.operator == b.operator).filter(is_looked_up)
    }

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
        let asked = &self.request;
        let is_answered = !asked.stands() && asked.to.is_none() && self.verdict() == Verdict::Met;
        let is_held =
            self.run_state == RunState::Running && self.waiting.is_some() && self.outlook.is_open;
        (self.is_running() || is_held) && !self.outlook.is_past && !is_answered
    }

    /// Whether tuples in its range may still come, even if the verdict is about those so far.
    pub fn is_running(&self) -> bool {
        self.findings.iter().any(|finding| finding.marker == Marker::Running)
    }
}
