//! An interval join, which pairs tuples of one key whose timestamps are near each other.

use serde::Deserialize;

use super::Lowered;
use crate::lang::batch::Reason;
use crate::model::graph::{Interval, Kind, Lineage};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct IntervalJoin {
    /// The bounds on the right timestamp minus the left. Both are included.
    lower: i64,
    upper: i64,
    /// The side outputs that get each side's late tuples.
    left_late_tag: Option<String>,
    right_late_tag: Option<String>,
}

impl IntervalJoin {
    pub(super) fn lower(self, operator: &mut Lowered) {
        operator.file.kind = Kind::Join;
        operator.file.interval = Some(Interval { lower: self.lower, upper: self.upper });
        operator
            .may_drop("a pair by emitting nothing for it, if its records also have other partners");
        operator.sends_late_tuples(0, self.left_late_tag.as_ref());
        operator.sends_late_tuples(1, self.right_late_tag.as_ref());
        use Reason::*;
        operator.taps = &[Unmatched, Paired, Late, Diverted, Held, Abandoned];
        // It has a timer for each tuple that it keeps.
        operator.file.tells_held = true;
        operator.records_keys = true;
        operator.lineage = Some(Lineage::Interval);
    }
}
