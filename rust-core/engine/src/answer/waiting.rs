//! Follows the lowest watermark upstream, to say what a `waiting` answer waits for.

use serde::Serialize;

use crate::channel::{Run, Snapshot, Split, Vitals};
use crate::graph::{Graph, InputId, OperatorId};

/// What has not changed for this long is taken to stand still.
const QUIET_MILLIS: i64 = 3_000;
/// Watermarks are periodic, so one may follow its tuple by this long.
const WATERMARK_LAG_MILLIS: i64 = 1_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// One split or subtask of a source is silent, and not marked idle, while others go on.
    SilentPartition,
    NoSplit,
    /// One stream is silent while another, which it is merged with, goes on.
    QuietInput,
    AllQuiet,
    NoWatermarks,
    /// Tuples flow, and the watermark stays where it is.
    NotAdvancing,
    /// An operator has not passed on a watermark that has reached it.
    HeldUp,
    /// In BATCH mode the only watermark is the last.
    Batch,
    InProgress,
}

#[derive(Debug, Clone, Serialize)]
pub struct Holder {
    pub operator: String,
    pub subtask: u32,
    pub split: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Waiting {
    /// The most upstream operator that the short watermark reaches.
    pub at: String,
    /// The input at which it holds back a healthier stream, or else the one at which it enters.
    pub input: String,
    pub watermark: Option<i64>,
    /// The job's wall clock when it last moved, or when the subtask started.
    pub since: i64,
    pub still_for: i64,
    pub held_by: Holder,
    pub cause: Cause,
}

/// How far a stream, a subtask or a split has come.
#[derive(Clone, Copy)]
struct Front {
    watermark: Option<i64>,
    is_idle: bool,
    is_moving: bool,
}

impl Front {
    fn of(vitals: &Vitals) -> Front {
        Front::new(vitals.watermark, vitals.idle, vitals.sampled_at - vitals.moved_at)
    }

    fn of_split(split: &Split, owner: &Vitals) -> Front {
        Front::new(split.watermark, split.idle, owner.sampled_at - split.moved_at)
    }

    fn new(watermark: Option<i64>, is_idle: bool, still_for: i64) -> Front {
        Front {
            watermark,
            is_idle,
            is_moving: watermark.is_some() && !is_idle && still_for < QUIET_MILLIS,
        }
    }

    /// The lowest that is not idle holds the others back.
    fn order(self) -> (bool, Option<i64>) {
        (self.is_idle, self.watermark)
    }

    /// Whether it shows that `slow` is at fault, rather than that everything has stopped.
    fn outruns(self, slow: Front, deadline: i64) -> bool {
        self.watermark > slow.watermark
            && (slow.watermark.is_none() || self.is_moving || self.watermark >= Some(deadline))
    }
}

struct Trail<'a> {
    graph: &'a Graph,
    snapshot: &'a Snapshot,
    deadline: i64,
}

impl Waiting {
    /// `deadline` is the watermark that `witness` waits for. `None` if an operator is unheard of.
    pub(super) fn at<F>(
        run: &Run<F>,
        snapshot: &Snapshot,
        witness: InputId,
        deadline: i64,
    ) -> Option<Waiting> {
        let trail = Trail { graph: &run.graph, snapshot, deadline };
        let mut waiting = trail.follow(run.graph.inputs()[witness].operator)?;
        if run.info.batch {
            waiting.cause = Cause::Batch;
        } else if snapshot.uses_arrival_time(&run.graph) {
            waiting.cause = Cause::InProgress;
        }
        Some(waiting)
    }
}

impl Trail<'_> {
    fn slowest(&self, operator: OperatorId) -> Option<&Vitals> {
        self.snapshot.vitals_of(operator).into_iter().min_by_key(|vitals| Front::of(vitals).order())
    }

    fn follow(&self, mut operator: OperatorId) -> Option<Waiting> {
        let mut merges_at = None;
        loop {
            let feeders = self
                .graph
                .edges_into(operator)
                .filter_map(|(input, edge)| Some((input, self.slowest(edge.from)?)));
            let feeders: Vec<(InputId, &Vitals)> = feeders.collect();
            let &(input, feeder) =
                feeders.iter().min_by_key(|(_, vitals)| Front::of(vitals).order())?;
            let front = Front::of(feeder);
            let holds_it_up = |own: &&Vitals| {
                let lags = own.watermark < front.watermark
                    && own.sampled_at - own.moved_at >= QUIET_MILLIS;
                lags && !own.idle && own.tuples_in > 0
            };
            if let Some(own) = self.slowest(operator).filter(holds_it_up) {
                return Some(self.describe(input, input, own, None, Cause::HeldUp));
            }
            if feeders.iter().any(|(_, other)| Front::of(other).outruns(front, self.deadline)) {
                merges_at = Some(input);
            }
            if self.graph.is_origin(feeder.operator) {
                let splits = feeder.splits.iter();
                let split = splits.min_by_key(|split| Front::of_split(split, feeder).order());
                let cause = self.cause(feeder, split, merges_at.is_some());
                return Some(self.describe(
                    input,
                    merges_at.unwrap_or(input),
                    feeder,
                    split,
                    cause,
                ));
            }
            operator = feeder.operator;
        }
    }

    fn cause(
        &self,
        holder: &Vitals,
        split: Option<&Split>,
        is_outrun_by_another_stream: bool,
    ) -> Cause {
        let own = Front::of(holder);
        let ago = |at: Option<i64>| at.map(|at| holder.sampled_at - at);
        let is_emitting = ago(holder.last_output_at).is_some_and(|ago| ago < QUIET_MILLIS);
        let subtasks = self.snapshot.vitals_of(holder.operator);
        let a_subtask_outruns =
            subtasks.iter().any(|other| Front::of(other).outruns(own, self.deadline));
        let a_split_outruns = split.is_some_and(|slow| {
            let slow = Front::of_split(slow, holder);
            holder
                .splits
                .iter()
                .any(|other| Front::of_split(other, holder).outruns(slow, self.deadline))
        });
        let has_had_time = holder.last_output_at.is_some()
            && match own.watermark {
                None => ago(holder.first_output_at) >= Some(WATERMARK_LAG_MILLIS),
                Some(_) => holder.last_output_at >= Some(holder.moved_at + WATERMARK_LAG_MILLIS),
            };
        let has_just_started = holder.sampled_at - holder.started_at < QUIET_MILLIS;
        match own.watermark {
            _ if own.is_moving || own.watermark >= Some(self.deadline) => Cause::InProgress,
            _ if a_split_outruns => Cause::SilentPartition,
            None if has_had_time && !a_subtask_outruns => Cause::NoWatermarks,
            _ if is_emitting && has_had_time => Cause::NotAdvancing,
            _ if is_emitting => Cause::InProgress,
            _ if a_subtask_outruns && self.lacks_a_split(holder) => Cause::NoSplit,
            _ if a_subtask_outruns => Cause::SilentPartition,
            _ if is_outrun_by_another_stream => Cause::QuietInput,
            _ if has_just_started => Cause::InProgress,
            _ => Cause::AllQuiet,
        }
    }

    /// Some sources use no splits at all, so it must be alone in having none.
    fn lacks_a_split(&self, holder: &Vitals) -> bool {
        let subtasks = self.snapshot.vitals_of(self.graph.source_behind(holder.operator));
        let has_none =
            |vitals: &&Vitals| vitals.subtask == holder.subtask && vitals.splits.is_empty();
        subtasks.iter().any(has_none) && subtasks.iter().any(|vitals| !vitals.splits.is_empty())
    }

    fn describe(
        &self,
        entry: InputId,
        input: InputId,
        holder: &Vitals,
        split: Option<&Split>,
        cause: Cause,
    ) -> Waiting {
        let operator = match cause {
            Cause::HeldUp | Cause::NoWatermarks | Cause::NotAdvancing => holder.operator,
            _ => self.graph.source_behind(holder.operator),
        };
        Waiting {
            at: self.graph.operator_at(entry).name.clone(),
            input: self.graph.inputs()[input].name.clone(),
            watermark: holder.watermark,
            since: holder.moved_at,
            still_for: holder.sampled_at - holder.moved_at,
            held_by: Holder {
                operator: self.graph.operators()[operator].name.clone(),
                subtask: holder.subtask,
                split: split.map(|split| split.id.clone()),
            },
            cause,
        }
    }
}
