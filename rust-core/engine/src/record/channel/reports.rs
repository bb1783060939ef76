//! The JSON files in which workers say how they stand, and what they have found.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Deployment, Failure, Histogram, InHand, Vitals};
use crate::lang::batch::{Block, Reason};
use crate::lang::time::Span;
use crate::model::graph::{InputId, Refutation};
use crate::model::learning::Learnt;
use crate::version::FORMAT_VERSION;

/// One attempt of one subtask at one input.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ProbeId {
    /// The input that it is at.
    pub input: InputId,
    /// Its subtask, counted from 0.
    pub subtask: u32,
    /// Orders attempts, whose numbers start again when a JobManager is replaced.
    pub started_at: i64,
    /// Flink's number for that subtask's attempt.
    pub attempt: u32,
}

/// How far a subtask has come. It is published only after the tuples that came before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The last watermark that it has dealt with.
    pub watermark: Option<i64>,
    /// How far event time had come at the first watermark that followed a tuple.
    pub began_at: Option<i64>,
    /// The largest timestamp that arrived, whether or not its tuple was recorded.
    pub newest: Option<i64>,
    /// The last checkpoint begun.
    pub epoch: u64,
    /// The last checkpoint completed. No failover goes back beyond it.
    pub settled: u64,
    /// The wall clock, while tuples are stamped as they are recorded.
    #[serde(default)]
    pub clock: Option<i64>,
}

/// What a probe says of itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProbeState {
    /// Which probe it is.
    #[serde(flatten)]
    pub id: ProbeId,
    /// How many subtasks its operator has.
    pub parallelism: u32,
    /// The checkpoint that its task was restored from.
    pub restored_from: Option<u64>,
    /// As [`Deployment::id`].
    #[serde(default)]
    pub deployment: u64,
    /// How far it has come.
    #[serde(flatten)]
    pub progress: Progress,
    /// The wall clock when the watermark last moved.
    pub watermark_moved_at: i64,
    /// Covers the timestamps of the tuples that left history.
    pub evicted: Option<Span>,
    /// The same for the rows that only provenance reads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evicted_links: Option<Span>,
    /// Covers the timestamps of tuples that may never have been recorded.
    pub lost: Vec<Span>,
    /// Covers the timestamps of the tuples that went by while recording was paused.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<Span>,
    /// Whether its recording is paused.
    #[serde(default)]
    pub paused: bool,
    /// With no archive, `None` until it ends. In a report, it is what the probe had archived before the request came.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub archived: Option<Archived>,
    /// Whether it has ended, and written its history.
    pub ended: bool,
    /// Tuples recorded in all.
    pub recorded: u64,
    /// The mappings that its samples have shown to be wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refuted: Vec<Refutation>,
    /// The mappings that its samples suggest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub learnt: Vec<Learnt>,
    /// The paths into JSON or a map that its results were seen to have.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub keys: BTreeSet<String>,
    /// The tuple for which its operator has long waited for an answer, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub awaited: Option<Box<Awaited>>,
}

/// A tuple that an operator holds until an answer comes from outside the job.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Awaited {
    /// The tuple, as it came.
    #[serde(flatten)]
    pub in_hand: InHand,
    /// The wall clock when it came.
    pub since: i64,
    /// How many later tuples cannot leave the operator before it does.
    pub behind: u64,
}

/// What a probe has in its worker's segments.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Archived {
    /// The name of that worker.
    pub worker: String,
    /// The number of the first segment that holds its tuples.
    pub first: u64,
    /// The number of the segment after the last that holds its tuples.
    pub until: u64,
    /// Covers their timestamps.
    pub span: Option<Span>,
    /// The same for the rows that only provenance reads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub links: Option<Span>,
    /// Cover the timestamps of the tuples that were evicted before the last segment was made.
    pub gaps: Vec<Span>,
    /// Every tuple before this is there, unless it was evicted first.
    pub progress: Progress,
}

impl Archived {
    pub(crate) fn nothing(worker: &str) -> Archived {
        Archived { worker: worker.into(), ..Archived::default() }
    }

    pub(crate) fn add(&mut self, segment: u64, block: &Block) {
        if self.until == 0 {
            self.first = segment;
        }
        self.until = segment + 1;
        block.span.add_to(if block.label.reason.is_link() {
            &mut self.links
        } else {
            &mut self.span
        });
    }

    /// Covers its tuples, and `with_links`, its other rows.
    pub(crate) fn cover(&self, with_links: bool) -> Option<Span> {
        self.span.into_iter().chain(self.links.filter(|_| with_links)).reduce(Span::hull)
    }
}

impl ProbeState {
    /// Whether it went on from, or started over from, the work of `earlier`.
    pub(crate) fn follows(&self, earlier: &ProbeState) -> bool {
        let rescaled = self.parallelism != earlier.parallelism;
        self.id.input == earlier.id.input
            && (self.id.subtask == earlier.id.subtask || rescaled)
            && (self.id.started_at, self.id.attempt) > (earlier.id.started_at, earlier.id.attempt)
    }

    /// Whether it was running when that checkpoint began, and has told all that came before it.
    pub(crate) fn took(&self, checkpoint: u64) -> bool {
        self.restored_from < Some(checkpoint) && self.progress.epoch >= checkpoint
    }

    /// Puts the wall clock in the place of event time.
    pub(crate) fn follow_arrival_time(&mut self) {
        let Some(clock) = self.progress.clock else { return };
        self.progress.watermark = self.progress.watermark.or(Some(clock.saturating_sub(1)));
        (self.progress.began_at, self.progress.newest) = (Some(self.id.started_at), Some(clock));
        self.watermark_moved_at = clock;
    }
}

/// How much history there is.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Size {
    /// In tuples.
    pub tuples: u64,
    /// In bytes of memory.
    pub bytes: u64,
}

/// A worker's sign of life.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Status {
    /// The version of the format.
    pub version: u32,
    /// The worker's wall clock.
    pub written_at: i64,
    /// Its probes that have not ended.
    pub probes: Vec<ProbeState>,
    /// What it holds in memory.
    pub history: Size,
    /// How each subtask in its JVM stands.
    #[serde(default)]
    pub operators: Vec<Vitals>,
    /// The starts and restarts of those subtasks.
    #[serde(default)]
    pub deployments: Vec<Deployment>,
    /// Their latest exceptions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
    /// How long until the next one.
    #[serde(default)]
    pub period: i64,
    /// How long it may take to notice a question, if it has slowed down because nobody asks.
    #[serde(default)]
    pub doze: i64,
    /// By the id of their request, the tuples that it has written for its larger answers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub answers: BTreeMap<String, Written>,
}

/// What a worker has written for one answer.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Written {
    /// In all.
    pub bytes: u64,
    /// The wall clock when it last wrote some.
    pub at: i64,
}

/// Written after a probe's history, so that a reader can tell whether it has all of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EndRecord {
    /// The version of the format.
    pub version: u32,
    /// The worker's wall clock.
    pub written_at: i64,
    /// The probe's last word.
    pub state: ProbeState,
    /// In format 1, how many files of its own its history has.
    #[serde(default, skip_serializing)]
    pub history_files: u64,
    /// In format 1, the name of a bundle that holds its history, along with that of other probes.
    #[serde(default, skip_serializing)]
    pub history_bundle: Option<String>,
}

impl EndRecord {
    pub(crate) fn new(state: ProbeState, written_at: i64) -> EndRecord {
        EndRecord {
            version: FORMAT_VERSION,
            written_at,
            state,
            history_files: 0,
            history_bundle: None,
        }
    }
}

/// The end record of one probe, or those of many that ended together.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged, expecting = "it does not say how a subtask ended")]
pub(crate) enum EndFile {
    One(Box<EndRecord>),
    Many { version: u32, ends: Vec<EndRecord> },
}

impl EndFile {
    pub(crate) fn records(&self) -> &[EndRecord] {
        match self {
            EndFile::One(end) => std::slice::from_ref(end),
            EndFile::Many { ends, .. } => ends,
        }
    }
}

/// A worker's answer so far to one request.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    /// The version of the format.
    pub version: u32,
    /// The worker's wall clock.
    pub written_at: i64,
    /// Why the worker will not evaluate it.
    pub refused: Option<String>,
    /// What each of its probes has found.
    pub probes: Vec<ProbeReport>,
}

/// What one probe has found for a request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProbeReport {
    /// Its `evicted` covers only what left history before this request saw it.
    pub state: ProbeState,
    /// Whether it has evaluated everything that came before the request did.
    pub caught_up: bool,
    /// Batches that it has yet to evaluate.
    pub backlog: usize,
    /// Covers the timestamps of the tuples that it gave up evaluating, as that cost too much.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unevaluated: Option<Span>,
    /// Its counts of matches.
    pub tallies: Vec<Tally>,
    /// For each path into JSON that tuples were tested on, whether any had a value there.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub paths: BTreeMap<String, bool>,
    /// How many files of matching tuples it has written.
    pub tuple_files: u64,
    /// Tuples within the limit that were counted but not sent, because the channel was slow or full.
    pub dropped: u64,
}

impl ProbeReport {
    /// For a probe whose tuples are all in the channel's history.
    pub(crate) fn of_nothing(state: ProbeState) -> ProbeReport {
        ProbeReport {
            state,
            caught_up: true,
            backlog: 0,
            unevaluated: None,
            tallies: vec![],
            paths: BTreeMap::new(),
            tuple_files: 0,
            dropped: 0,
        }
    }
}

/// How many tuples of one epoch and one reason match.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// The last checkpoint before them.
    pub epoch: u64,
    /// Why they were recorded.
    pub reason: Reason,
    /// Those that match, or may because of an unknown value.
    pub possibly: u64,
    /// Those that match whatever their unknown values are.
    pub certainly: u64,
    /// Of each of those two, how many take an earlier row back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retractions: Option<(u64, u64)>,
    /// How late they were, if they were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lateness: Option<Lateness>,
    /// Of those that possibly match. A report need not have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub times: Option<Histogram>,
}

impl Tally {
    /// How many possibly match, and how many certainly do, once retractions are taken off. Either may
    /// be below zero.
    pub(crate) fn net(&self) -> (i128, i128) {
        let (possibly, certainly) = self.retractions.unwrap_or_default();
        let net = |all: u64, retractions: u64| i128::from(all) - 2 * i128::from(retractions);
        (net(self.possibly, possibly), net(self.certainly, certainly))
    }
}

/// The greatest of each among some late tuples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lateness {
    /// The watermark minus the timestamp.
    pub behind: i64,
    /// How much further back the watermark would have had to be for every window to take it.
    pub shortfall: i64,
    /// The watermark that such a tuple met.
    pub watermark: i64,
}

impl Lateness {
    pub(crate) fn worst(self, other: Lateness) -> Lateness {
        Lateness {
            behind: self.behind.max(other.behind),
            shortfall: self.shortfall.max(other.shortfall),
            watermark: self.watermark.max(other.watermark),
        }
    }
}
