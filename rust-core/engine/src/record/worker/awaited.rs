//! The tuples that an operator holds until an answer comes from outside the job.

use std::collections::BTreeMap;

use crate::lang::batch::column::{BEHIND, ORDER, SINCE};
use crate::lang::batch::{Batch, is_tap_column};
use crate::lang::value::Tuple;
use crate::record::channel::{Awaited, InHand};

/// An answer that comes sooner than this holds nothing up, and its tuple stays out of the channel.
const OVERDUE_MILLIS: i64 = 2_000;

struct Entry {
    tuple: Tuple,
    since: i64,
    behind: u64,
}

/// One probe's rows that have been added and not taken back, by their order of arrival.
#[derive(Default)]
pub(super) struct AwaitedTuples(BTreeMap<i64, Entry>);

impl AwaitedTuples {
    /// Adds each row of the batch, or takes it back, as its weight says.
    pub(super) fn update(&mut self, batch: &Batch) {
        for row in 0..batch.rows() {
            let long = |column| batch.longs(column).map_or(0, |values| values[row]);
            if batch.weight(row) < 0 {
                self.0.remove(&long(ORDER));
            } else {
                let tuple = batch.tuple(row, |name| !is_tap_column(name));
                let entry =
                    Entry { tuple, since: long(SINCE), behind: long(BEHIND).unsigned_abs() };
                self.0.insert(long(ORDER), entry);
            }
        }
    }

    /// For when rows have gone unrecorded, since one of them may have taken another back.
    pub(super) fn forget(&mut self) {
        self.0.clear();
    }

    /// The one that has waited longest, if that is long.
    pub(super) fn overdue(&self, now: i64) -> Option<Box<Awaited>> {
        let Entry { tuple, since, behind } = self.0.values().next()?;
        (now.saturating_sub(*since) >= OVERDUE_MILLIS)
            .then(|| Awaited { in_hand: InHand::of(tuple), since: *since, behind: *behind }.into())
    }
}
