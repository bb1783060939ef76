//! How each subtask of each operator stands, whether or not it has probes.

use serde::{Deserialize, Serialize};

use crate::lang::time::{END_OF_TIME, Span, TimeSet};
use crate::model::graph::OperatorId;

/// What an operator has just let go of may not have reached the results yet.
const HOLDINGS_LINGER_MILLIS: i64 = 1_000;
/// The least age of [`Vitals::newest_earlier`].
const EARLIER_MILLIS: i64 = 2_000;

/// A stream that has woken is taken to be giving its backlog for this long at least.
const CATCHING_UP_MILLIS: i64 = 2_000;
const MAX_WAKINGS: usize = 8;

/// The adapter reads these off Flink, and the worker adds the times at which they changed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Vitals {
    pub operator: OperatorId,
    pub subtask: u32,
    pub parallelism: u32,
    pub attempt: u32,
    pub started_at: i64,
    pub ended: bool,
    /// Its task had finished at the checkpoint that the job was restored from, so it is not run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub finished_before: bool,
    pub tuples_in: u64,
    pub tuples_out: u64,
    /// At a source, how many records it read before decoding them, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records_read: Option<u64>,
    /// `None` if that cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holds: Option<Holdings>,
    /// The last that it passed on.
    pub watermark: Option<i64>,
    pub idle: bool,
    /// The same for operators that are chained into one task.
    pub chain: String,
    /// Of its task. Flink does not tell it for a legacy source.
    pub activity: Option<Activity>,
    /// Whether it has been given a tuple, and has not returned, or was cancelled first.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_call: bool,
    /// The period of the job's watermarks.
    pub watermark_interval: i64,
    pub splits: Vec<Split>,
    /// The bound of its watermark strategy, if that is Flink's own.
    pub out_of_orderness: Option<i64>,
    /// Where timestamps are assigned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<Strategy>,
    /// Where timestamps are assigned.
    pub timestamps: Option<Timestamps>,
    /// The side outputs that it has sent tuples to, and that nothing reads from it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread_tags: Vec<String>,
    /// How its function is traced, once it has opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tracing: Option<Tracing>,
    /// At a sink, whether its code does something when Flink tells it to flush.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub flushes: bool,
    /// The furthest that the first timestamp of a split lay behind one of an earlier split.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setback: Option<i64>,
    /// The latest times that it, or one of its splits, went on after it had been marked idle.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub wakings: Vec<Waking>,
    pub sampled_at: i64,
    /// When the watermark last moved, or else `started_at`.
    pub moved_at: i64,
    /// How often the watermark has been seen to move.
    pub moves: u64,
    /// The longest wait between two moves, which fades with each later one.
    pub pause: i64,
    /// The first since the watermark last moved.
    pub first_output_at: Option<i64>,
    pub last_output_at: Option<i64>,
    /// When it last took or gave a tuple, or its task was seen waiting for one.
    pub unblocked_at: Option<i64>,
    /// The newest timestamp as it was a few seconds ago, whose tuple has had time to be recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub newest_earlier: Option<i64>,
    /// The next value of `newest_earlier`, and when it was read.
    #[serde(skip)]
    pub newest_noted: (Option<i64>, i64),
    /// What it was last seen to hold, and when, unless that is long ago.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_lately: Option<(Holdings, i64)>,
    /// A status lists these apart, each once.
    #[serde(skip_serializing)]
    pub deployment: Option<Deployment>,
}

/// How far a subtask sees into its function.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracing {
    /// Why some or all of it is not traced, in words that follow "because".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// The outputs that its timers may give to, as sites name them, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outputs_of_timers: Option<Vec<String>>,
}

/// A stream that was marked idle, and then went on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waking {
    /// `None` for a whole subtask.
    pub split: Option<String>,
    /// Its own watermark while it was idle.
    pub from: Option<i64>,
    /// How far it had come once it had caught up with the others, or has come so far.
    pub until: Option<i64>,
    /// The wall clock when it was last seen to lag.
    pub lagged_at: i64,
}

/// What an operator still waits for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Holdings {
    /// When the next is due. A window has a timer too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event_timer: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processing_timer: Option<i64>,
    /// The same, of those that the user's code has set with the `ProcessingTimeService`. Unlike a
    /// keyed timer, such a one can give a tuple with any timestamp.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_timer: Option<i64>,
    /// Whether an asynchronous call has yet to be answered.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_calls: bool,
    /// Whether it holds rows for a mini-batch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_mini_batch: bool,
}

/// What is known of the watermark strategy of a source or a timestamp assigner.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Strategy {
    /// Whether it has a generator, which `noWatermarks()` has not.
    pub generates: bool,
    pub has_idleness: bool,
    /// Whether the source has been given a split, even one that has ended since.
    pub has_had_splits: bool,
}

/// Tasks that Flink started together, at first or after a failure.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Deployment {
    /// The id that Flink gave the job.
    pub job: String,
    /// It changes whenever attempt numbers start again: with the JobManager, and on rescaling.
    pub id: u64,
    pub attempt: u32,
    pub started_at: i64,
    /// Flink tells only the tasks that have state.
    pub restored_from: Option<u64>,
}

impl Deployment {
    /// Parts of a job that fail apart count their attempts apart, so time has to agree too.
    pub(crate) fn includes(&self, id: u64, attempt: u32, started_at: i64) -> bool {
        const LONGEST_MILLIS: u64 = 60_000;
        (self.id, self.attempt) == (id, attempt)
            && self.started_at.abs_diff(started_at) < LONGEST_MILLIS
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// Waiting for input, which is not the same as being marked idle.
    Idle,
    Busy,
    Backpressured,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Split {
    pub id: String,
    pub watermark: Option<i64>,
    pub idle: bool,
    pub moved_at: i64,
}

/// A histogram. Its buckets widen as time goes on, so that they stay few.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Timestamps {
    pub width: i64,
    /// The start of each bucket that is not empty, in widths, and its count.
    pub buckets: Vec<(i64, u64)>,
    pub span: Option<Span>,
    pub untimed: u64,
}

impl Vitals {
    pub(crate) fn follow(&mut self, before: Option<&Vitals>, now: i64) {
        let fresh = Vitals { moved_at: self.started_at, ..Vitals::default() };
        let before = before.filter(|before| before.started_at == self.started_at).unwrap_or(&fresh);
        let has_output = self.tuples_out != before.tuples_out;
        self.sampled_at = now;
        (self.moved_at, self.moves, self.pause) = (before.moved_at, before.moves, before.pause);
        self.first_output_at = before.first_output_at.or(has_output.then_some(now));
        if self.watermark != before.watermark {
            let waited = before.watermark.map_or(0, |_| now - before.moved_at);
            self.pause = waited.max(before.pause - before.pause / 8);
            (self.moved_at, self.moves, self.first_output_at) = (now, before.moves + 1, None);
        }
        self.last_output_at = if has_output { Some(now) } else { before.last_output_at };
        let is_unblocked = has_output
            || self.tuples_in != before.tuples_in
            || self.activity == Some(Activity::Idle);
        self.unblocked_at = before.unblocked_at.filter(|_| !is_unblocked).or(Some(now));
        let is_fresh = |(_, at): &(Holdings, i64)| !self.ended && now - at < HOLDINGS_LINGER_MILLIS;
        let held = self.holds.filter(|holds| *holds != Holdings::default());
        self.held_lately = held.map(|held| (held, now)).or(before.held_lately.filter(is_fresh));
        (self.newest_earlier, self.newest_noted) = (before.newest_earlier, before.newest_noted);
        if now - before.newest_noted.1 >= EARLIER_MILLIS {
            self.newest_earlier = before.newest_noted.0;
            self.newest_noted = (self.newest(), now);
        }
        for split in &mut self.splits {
            let same = before
                .splits
                .iter()
                .find(|old| (&old.id, old.watermark) == (&split.id, split.watermark));
            split.moved_at = same.map_or(now, |old| old.moved_at);
        }
        self.follow_wakings(before, now);
    }

    fn follow_wakings(&mut self, before: &Vitals, now: i64) {
        let standing = |vitals: &Vitals, split: &Option<String>| match split {
            Some(id) => {
                vitals.splits.iter().find(|it| it.id == *id).map(|it| (it.idle, it.watermark))
            }
            None => Some((vitals.idle, vitals.watermark)),
        };
        let splits = before.splits.iter().map(|split| Some(split.id.clone()));
        let woken = [None].into_iter().chain(splits).filter_map(|split| {
            let (was_idle, from) = standing(before, &split)?;
            // One that has gone from the list has ended, and may have given its rest first.
            let has_woken =
                standing(self, &split).is_none_or(|(is_idle, at)| !is_idle || at != from);
            (was_idle && has_woken).then_some(Waking { split, from, until: from, lagged_at: now })
        });
        let mut wakings: Vec<Waking> = before.wakings.iter().cloned().chain(woken).collect();
        for waking in wakings.iter_mut().filter(|it| now - it.lagged_at < CATCHING_UP_MILLIS) {
            let own = standing(self, &waking.split).map_or(self.watermark, |(_, at)| at);
            waking.until = waking.until.max(own);
            if own < self.watermark && !self.ended {
                waking.lagged_at = now;
            }
        }
        self.wakings = wakings.split_off(wakings.len().saturating_sub(MAX_WAKINGS));
    }

    /// What it holds, or has only just let go of. `None` if that cannot be read.
    pub(crate) fn holdings(&self) -> Option<Holdings> {
        self.held_lately.map(|(held, _)| held).or(self.holds)
    }

    /// The newest timestamp that it has assigned.
    pub(crate) fn newest(&self) -> Option<i64> {
        Some(self.timestamps.as_ref()?.span?.last)
    }

    /// Whether its input has ended, and it has done with it.
    pub(crate) fn has_finished(&self) -> bool {
        self.ended && self.watermark == Some(END_OF_TIME)
    }

    /// Whether it works on a tuple, rather than waiting for room to pass one on.
    pub(crate) fn is_at_work(&self) -> bool {
        self.in_call && self.activity != Some(Activity::Backpressured)
    }
}

impl Timestamps {
    /// In order, and cut to the first and last timestamp.
    pub(crate) fn counts(&self) -> Vec<(Span, u64)> {
        let mut counts: Vec<(Span, u64)> = (self.buckets.iter())
            .filter_map(|&(index, count)| {
                let first = index.saturating_mul(self.width);
                let bucket = Span::new(first, first.saturating_add(self.width.saturating_sub(1)))?;
                Some((bucket.intersect(self.span?)?, count))
            })
            .collect();
        counts.sort_unstable();
        counts
    }

    /// The least and the most that can lie within `time`.
    pub(crate) fn count_within(&self, time: &TimeSet) -> (u64, u64) {
        let counts = self.counts();
        let sum = |test: &dyn Fn(Span) -> bool| {
            counts.iter().filter(|(span, _)| test(*span)).map(|(_, count)| count).sum::<u64>()
        };
        let surely = if time.is_all() { self.untimed } else { 0 };
        (sum(&|span| time.covers(span)) + surely, sum(&|span| time.overlaps(span)) + self.untimed)
    }
}
