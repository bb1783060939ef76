//! Whether a watermark stands still, judged by how it has moved before.

use crate::record::channel::{Split, Vitals};

/// What has not changed for this long may be taken to stand still.
pub(in crate::explain::answer) const QUIET_MILLIS: i64 = 3_000;
/// One long outage must not make the next look like the stream's usual pace.
const LONGEST_USUAL_SILENCE_MILLIS: i64 = 60_000;
/// Timestamps may rise in steps, whose length is known only once a whole one has been seen.
const MOVES_TO_KNOW_PACE: u64 = 3;
const UNKNOWN_STEP_MILLIS: i64 = 30_000;

/// How long a watermark may take to follow its tuple.
pub(super) fn lag(vitals: &Vitals) -> i64 {
    vitals.watermark_interval.saturating_mul(2).max(QUIET_MILLIS)
}

/// How long the watermark of a healthy stream may stand.
pub(super) fn patience(vitals: &Vitals) -> i64 {
    lag(vitals).max(vitals.pause.saturating_mul(2).min(LONGEST_USUAL_SILENCE_MILLIS))
}

/// Whether tuples have gone on coming for longer than it takes them to move the watermark.
pub(super) fn has_had_time(vitals: &Vitals) -> bool {
    let step = match vitals.moves {
        1..MOVES_TO_KNOW_PACE => UNKNOWN_STEP_MILLIS,
        _ => 0,
    };
    let until = vitals.watermark.and(vitals.last_output_at).unwrap_or(vitals.sampled_at);
    let needed = lag(vitals).max(step).max(vitals.pause.saturating_mul(2));
    vitals.first_output_at.is_some_and(|first| until - first >= needed)
}

pub(in crate::explain::answer) fn still_for(vitals: &Vitals) -> i64 {
    vitals.sampled_at.saturating_sub(vitals.moved_at)
}

/// How far a stream, a subtask or a split has come.
#[derive(Clone, Copy)]
pub(super) struct Front {
    pub(super) watermark: Option<i64>,
    pub(super) is_idle: bool,
    pub(super) is_moving: bool,
}

impl Front {
    pub(super) fn of(vitals: &Vitals) -> Front {
        Front::new(vitals.watermark, vitals.idle, still_for(vitals) < patience(vitals))
    }

    pub(super) fn of_split(split: &Split, owner: &Vitals) -> Front {
        Front::new(
            split.watermark,
            split.idle,
            owner.sampled_at.saturating_sub(split.moved_at) < patience(owner),
        )
    }

    pub(super) fn new(watermark: Option<i64>, is_idle: bool, has_moved_lately: bool) -> Front {
        Front { watermark, is_idle, is_moving: watermark.is_some() && !is_idle && has_moved_lately }
    }

    /// The lowest that is not idle holds the others back.
    pub(super) fn order(self) -> (bool, Option<i64>) {
        (self.is_idle, self.watermark)
    }

    /// Whether it shows that `slow` is at fault, rather than that everything has stopped.
    pub(super) fn outruns(self, slow: Front, deadline: i64) -> bool {
        self.watermark > slow.watermark
            && (slow.watermark.is_none() || self.is_moving || self.watermark >= Some(deadline))
    }
}
