//! A rolling `reduce`, `sum`, `max` or `maxBy` of a keyed stream.

use serde::Deserialize;

use super::Lowered;
use crate::lang::batch::Reason;
use crate::lang::time::Delay;
use crate::model::graph::{Kind, Lineage};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rolling {
    /// Whether it is a `maxBy` or a `minBy`, whose result is one of its inputs.
    chooses: bool,
    /// In BATCH mode it gives one result for each key, at the end and with no timestamp.
    is_batch: bool,
}

impl Rolling {
    pub(super) fn lower(self, operator: &mut Lowered) {
        let file = &mut operator.file;
        file.kind = Kind::Aggregate;
        file.selects = self.chooses;
        file.timeless = self.is_batch;
        // Tuples come in any order, so one with any timestamp may have gone into a result.
        file.inputs.iter_mut().for_each(|input| input.delay = Some(Delay::default()));
        if self.chooses && self.is_batch {
            operator.may_drop("records that lose to another");
        } else if self.chooses {
            operator.taps = &[Reason::Superseded];
        }
        operator.lineage_by_stand_in(Lineage::Rolling);
    }
}
