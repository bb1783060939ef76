//! Follows the lowest watermark upstream, to say what a `waiting` answer waits for.

mod pace;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use pace::{Front, has_had_time, lag, patience};
pub(super) use pace::{QUIET_MILLIS, still_for};
use serde::Serialize;

use super::open::{Open, Way};
use crate::lang::time::END_OF_TIME;
use crate::model::graph::{Graph, InputId, OperatorId};
use crate::record::channel::{Activity, Awaited, Snapshot, Split, Strategy, Vitals};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "WaitingCause"))]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// One split or subtask of a source is silent, and not marked idle, while others go on.
    SilentPartition,
    NoSplit,
    /// One stream is silent while another, which it is merged with, goes on.
    QuietInput,
    AllQuiet,
    NoWatermarks,
    /// A source's splits ended before the periodic watermark for their last tuples went out.
    SplitEnded,
    /// The watermark has jumped to its maximum, although the input has not ended.
    AtMaximum,
    /// Tuples flow, and the watermark stays where it is.
    NotAdvancing,
    /// An operator has not passed on a watermark that has reached it, or its task is blocked.
    HeldUp,
    /// Only subtasks that are marked idle fall short. They may yet wake.
    Idle,
    /// In BATCH mode the only watermark is the last.
    Batch,
    /// A window, timer or call is open, and it does not wait for a watermark.
    StillOpen,
    InProgress,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Holder {
    pub operator: String,
    pub subtask: u32,
    pub split: Option<String>,
    pub activity: Option<Activity>,
    /// The tuple for which it has long waited for an answer, if that is what holds it up.
    pub awaits: Option<Awaited>,
    #[serde(skip)]
    pub(crate) is_source: bool,
    #[serde(skip)]
    pub(crate) making: Making,
}

/// How the holder's watermarks are made, as far as advice depends on it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Making {
    /// `None` if it is not known, as in a channel of an earlier release. A `SourceFunction` has an
    /// empty one.
    pub(crate) strategy: Option<Strategy>,
    pub(crate) lacks_timestamps: bool,
    /// Whether the job has switched periodic watermarks off.
    pub(crate) lacks_interval: bool,
    pub(crate) is_idle: bool,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
    /// What on the way could still give such a result.
    pub open: Option<Open>,
    /// Whether all that is awaited is more input, and no watermark.
    #[serde(skip)]
    pub(crate) is_for_input: bool,
}

struct Trail<'a> {
    graph: &'a Graph,
    snapshot: &'a Snapshot,
    deadline: i64,
}

impl Waiting {
    /// Whether a watermark that has yet to come would end the wait.
    pub(crate) fn is_for_watermark(&self) -> bool {
        !self.is_for_input && !matches!(self.cause, Cause::StillOpen | Cause::AtMaximum)
    }

    /// What keeps the watermark at `input` short of `deadline`. `None` if an operator is unheard of.
    pub(super) fn for_watermark<F>(way: &Way<F>, input: InputId, deadline: i64) -> Option<Waiting> {
        let trail = Trail { graph: &way.run.graph, snapshot: way.snapshot, deadline };
        let mut waiting = trail.explain(input)?;
        if way.run.info.batch {
            waiting.cause = Cause::Batch;
        } else if way.snapshot.uses_arrival_time(trail.graph) && waiting.cause != Cause::HeldUp {
            (waiting.cause, waiting.is_for_input) = (Cause::InProgress, true);
        }
        Some(waiting)
    }

    /// For something open that no watermark will close.
    pub(super) fn within<F>(way: &Way<F>, open: &Open) -> Option<Waiting> {
        let trail = Trail { graph: &way.run.graph, snapshot: way.snapshot, deadline: END_OF_TIME };
        let operator = trail.graph.inputs()[open.input].operator;
        let holder = way.snapshot.vitals.get(&(operator, open.subtask))?;
        Some(trail.describe(open.input, open.input, holder, None, Cause::StillOpen))
    }

    /// The same, with the tuple that its holder has long waited on, if that is why it holds.
    pub(super) fn naming_awaited<F>(mut self, way: &Way<F>) -> Waiting {
        let Holder { operator, subtask, .. } = &self.held_by;
        let mut overdue = way.overdue();
        let own = overdue.find(|(input, at, _)| {
            way.run.graph.operator_at(*input).name == *operator && at == subtask
        });
        if let Some((.., awaited)) = own
            && matches!(self.cause, Cause::StillOpen | Cause::HeldUp)
        {
            (self.cause, self.held_by.awaits) = (Cause::HeldUp, Some(awaited.clone()));
        }
        self
    }

    /// For a task that stands still with tuples for `input` in hand.
    pub(super) fn behind_call<F>(way: &Way<F>, input: InputId, holder: &Vitals) -> Waiting {
        let trail = Trail { graph: &way.run.graph, snapshot: way.snapshot, deadline: END_OF_TIME };
        trail.describe(input, input, holder, None, Cause::HeldUp)
    }
}

/// The operator to blame, if the task of `member` has neither waited for input nor moved a tuple.
pub(super) fn blocked<'a>(snapshot: &'a Snapshot, member: &'a Vitals) -> Option<&'a Vitals> {
    if !task_of(snapshot, member).all(|vitals| !vitals.ended && is_still(vitals)) {
        return None;
    }
    innermost_at_work(snapshot, member).or(member.activity.map(|_| member))
}

/// The operator that was at work when the task of `member` was stopped, if one was. `is_firing` says
/// whether standing still with no tuple in hand counts as work.
pub(super) fn cut_off<'a>(
    snapshot: &'a Snapshot,
    member: &'a Vitals,
    is_firing: bool,
) -> Option<&'a Vitals> {
    if !member.ended || member.has_finished() {
        return None;
    }
    let was_firing = is_firing && task_of(snapshot, member).all(is_still);
    innermost_at_work(snapshot, member).or(was_firing.then_some(member))
}

fn task_of<'a>(snapshot: &'a Snapshot, member: &'a Vitals) -> impl Iterator<Item = &'a Vitals> {
    let all = snapshot.vitals.values();
    all.filter(|other| (&other.chain, other.subtask) == (&member.chain, member.subtask))
}

fn is_still(vitals: &Vitals) -> bool {
    vitals.unblocked_at.is_some_and(|at| vitals.sampled_at.saturating_sub(at) >= QUIET_MILLIS)
}

/// The others that are at work have called this one, which is the last of them in the chain.
fn innermost_at_work<'a>(snapshot: &'a Snapshot, member: &'a Vitals) -> Option<&'a Vitals> {
    task_of(snapshot, member)
        .filter(|vitals| vitals.is_at_work())
        .max_by_key(|vitals| vitals.operator)
}

impl Trail<'_> {
    fn slowest(&self, operator: OperatorId) -> Option<&Vitals> {
        self.snapshot.vitals_of(operator).into_iter().min_by_key(|vitals| Front::of(vitals).order())
    }

    fn explain(&self, witness: InputId) -> Option<Waiting> {
        let followed = || self.follow(self.graph.inputs()[witness].operator);
        self.at_maximum(witness).or_else(|| self.idle(witness)).or_else(followed)
    }

    /// Flink leaves idle inputs out of a merge, so once all others have ended it takes their last
    /// watermark. A generator may also emit that one itself.
    fn at_maximum(&self, witness: InputId) -> Option<Waiting> {
        let operator = self.graph.inputs()[witness].operator;
        let reached = self.slowest(operator).filter(|own| own.watermark == Some(END_OF_TIME))?;
        let origins = self.graph.origins_of(operator);
        let subtasks = origins.iter().flat_map(|origin| self.snapshot.vitals_of(*origin));
        let goes_on = |vitals: &&Vitals| match vitals.watermark {
            Some(END_OF_TIME) => {
                vitals.last_output_at > Some(vitals.moved_at)
                    || !vitals.ended && still_for(vitals) >= QUIET_MILLIS
            }
            _ => true,
        };
        let holder = subtasks.filter(goes_on).min_by_key(|vitals| vitals.watermark)?;
        let waiting = self.describe(witness, witness, holder, None, Cause::AtMaximum);
        let (since, still_for) = (reached.moved_at, still_for(reached));
        Some(Waiting { watermark: reached.watermark, since, still_for, ..waiting })
    }

    /// Flink leaves an idle input out of a merge, but an idle subtask's own watermark stays behind.
    fn idle(&self, witness: InputId) -> Option<Waiting> {
        let is_short = |vitals: &&Vitals| vitals.watermark < Some(self.deadline);
        let subtasks = self.snapshot.vitals_of(self.graph.inputs()[witness].operator);
        let (short, past): (Vec<&Vitals>, Vec<&Vitals>) = subtasks.into_iter().partition(is_short);
        if past.is_empty() || !short.iter().all(|vitals| vitals.idle) {
            return None;
        }
        let (mut input, mut holder) = (witness, *short.first()?);
        while !self.graph.is_origin(holder.operator) {
            let feeders = self.graph.edges_into(holder.operator).flat_map(|(input, edge)| {
                self.snapshot.vitals_of(edge.from).into_iter().map(move |vitals| (input, vitals))
            });
            let idle = feeders.filter(|(_, vitals)| vitals.idle && is_short(vitals));
            match idle.min_by_key(|(_, vitals)| vitals.subtask != holder.subtask) {
                Some(upstream) => (input, holder) = upstream,
                None => break,
            }
        }
        Some(self.describe(input, input, holder, None, Cause::Idle))
    }

    /// What is [`blocked`] at `origin`, or among what feeds it with tuples.
    fn blocked_up_to<'a>(&'a self, origin: &'a Vitals) -> Option<&'a Vitals> {
        let (mut seen, mut open) = (BTreeSet::new(), vec![origin.operator]);
        while let Some(next) = open.pop() {
            let feeders = self.graph.edges_into(next).map(|(_, edge)| edge.from);
            open.extend(feeders.filter(|from| seen.insert(*from)));
        }
        let upstream = seen.into_iter().flat_map(|id| self.snapshot.vitals_of(id));
        let stuck =
            [origin].into_iter().chain(upstream).filter_map(|one| blocked(self.snapshot, one));
        // Backpressure is only the symptom of a busy task further down.
        stuck.min_by_key(|vitals| vitals.activity == Some(Activity::Backpressured))
    }

    fn holder(&self, operator: OperatorId, vitals: &Vitals, split: Option<&Split>) -> Holder {
        Holder {
            operator: self.graph.operators()[operator].name.clone(),
            subtask: vitals.subtask,
            split: split.map(|split| split.id.clone()),
            activity: vitals.activity,
            awaits: None,
            is_source: self.graph.edges_into(operator).next().is_none(),
            making: Making {
                strategy: vitals.strategy,
                lacks_timestamps: vitals.tuples_out > 0 && vitals.newest().is_none(),
                lacks_interval: vitals.watermark_interval == 0,
                is_idle: vitals.idle,
            },
        }
    }

    fn held_up(&self, waiting: Waiting, by: &Vitals) -> Waiting {
        Waiting { held_by: self.holder(by.operator, by, None), cause: Cause::HeldUp, ..waiting }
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
                // A watermark that has only just been sent may still be on its way.
                let is_overdue = still_for(own) >= patience(feeder)
                    || still_for(own).min(still_for(feeder)) >= QUIET_MILLIS;
                let lags = own.watermark < front.watermark && is_overdue;
                // SQL's interval join and its mini-batches keep watermarks back by design.
                let may_lag = self.graph.details(operator).sql.is_some()
                    && blocked(self.snapshot, own).is_none();
                lags && !may_lag && !own.idle && own.tuples_in > 0
            };
            if let Some(own) = self.slowest(operator).filter(holds_it_up) {
                let waiting = self.describe(input, input, own, None, Cause::HeldUp);
                return Some(self.held_up(waiting, blocked(self.snapshot, own).unwrap_or(own)));
            }
            if feeders.iter().any(|(_, other)| Front::of(other).outruns(front, self.deadline)) {
                merges_at = Some(input);
            }
            if self.graph.is_origin(feeder.operator) {
                let splits = feeder.splits.iter();
                let split = splits.min_by_key(|split| Front::of_split(split, feeder).order());
                let cause = self.cause(feeder, split, merges_at.is_some());
                let waiting =
                    self.describe(input, merges_at.unwrap_or(input), feeder, split, cause);
                let is_flowing = matches!(cause, Cause::InProgress | Cause::NotAdvancing);
                return Some(match self.blocked_up_to(feeder).filter(|_| !is_flowing) {
                    Some(blocked) => self.held_up(waiting, blocked),
                    None => waiting,
                });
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
        let is_recent = |at: i64| holder.sampled_at.saturating_sub(at) < lag(holder);
        let is_emitting = holder.last_output_at.is_some_and(is_recent);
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
        let has_had_time = has_had_time(holder);
        let has_just_started = is_recent(holder.started_at);
        match own.watermark {
            _ if own.is_moving || own.watermark >= Some(self.deadline) => Cause::InProgress,
            _ if a_split_outruns => Cause::SilentPartition,
            _ if !is_emitting && has_lost_last_watermark(holder) => Cause::SplitEnded,
            None if has_had_time && !a_subtask_outruns => Cause::NoWatermarks,
            None if self.graph.details(holder.operator).watermarks == Some(false) => {
                Cause::NoWatermarks
            }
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
            Cause::HeldUp
            | Cause::Idle
            | Cause::NoWatermarks
            | Cause::NotAdvancing
            | Cause::StillOpen => holder.operator,
            _ => self.graph.source_behind(holder.operator),
        };
        Waiting {
            at: self.graph.operator_at(entry).name.clone(),
            input: self.graph.inputs()[input].name.clone(),
            watermark: holder.watermark,
            since: holder.moved_at,
            still_for: still_for(holder),
            held_by: self.holder(operator, holder, split),
            cause,
            open: None,
            is_for_input: false,
        }
    }
}

/// Whether a source has no split left, and its watermark is short of what its generator would give.
fn has_lost_last_watermark(source: &Vitals) -> bool {
    let Some(newest) = source.newest() else { return false };
    let due = source.out_of_orderness.map(|bound| newest.saturating_sub(bound).saturating_sub(1));
    source.strategy.is_some_and(|strategy| strategy.generates && strategy.has_had_splits)
        && source.splits.is_empty()
        && source.watermark_interval > 0
        && (source.watermark.is_none() || source.watermark < due)
}
