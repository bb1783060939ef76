//! Tumbling and sliding windows, as Flink assigns them. A window is known by its *stamp*: the
//! timestamp of its results, which is its end - 1.

use serde::{Deserialize, Serialize};

use super::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Window {
    pub size: i64,
    pub slide: i64,
    pub offset: i64,
}

impl Window {
    /// The last stamp at or before `time`. Wide arithmetic, so that nothing overflows.
    pub(super) fn stamp_until(self, time: i128) -> i128 {
        let some_stamp = i128::from(self.offset) + i128::from(self.size) - 1;
        time - (time - some_stamp).rem_euclid(self.slide.into())
    }

    pub(super) fn stamp_from(self, time: i128) -> i128 {
        self.stamp_until(time + i128::from(self.slide) - 1)
    }

    pub(super) fn start_of(self, stamp: i128) -> i128 {
        stamp - i128::from(self.size) + 1
    }

    pub(super) fn has_gaps(self) -> bool {
        self.slide > self.size
    }

    /// From the start of the first window stamped within `stamps` to the end of the last
    /// (equations 4.4 and 4.6 of the paper). An open end stays open.
    pub(super) fn inputs_of(self, stamps: Span) -> Option<Span> {
        let first = self.stamp_from(stamps.first.into());
        let last = self.stamp_until(stamps.last.into());
        (first <= last).then(|| Span {
            first: if stamps.first == i64::MIN { i64::MIN } else { saturate(self.start_of(first)) },
            last: if stamps.last == i64::MAX { i64::MAX } else { saturate(last) },
        })
    }

    /// The first stamp at or after `time`.
    pub(crate) fn next_stamp(self, time: i64) -> i64 {
        saturate(self.stamp_from(time.into()))
    }

    /// The start of the last window whose stamp is at or before `time`.
    pub(crate) fn start_of_last_until(self, time: i64) -> i64 {
        saturate(self.start_of(self.stamp_until(time.into())))
    }

    /// The stamp of the last window that holds `time`.
    pub(crate) fn last_stamp_holding(self, time: i64) -> i64 {
        saturate(self.stamp_until(i128::from(time) + i128::from(self.size) - 1)).max(time)
    }
}

pub(super) fn saturate(time: i128) -> i64 {
    time.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}
