//! Any other operator. It may do anything with a tuple and with its time.

use serde::Deserialize;

use super::Lowered;
use crate::model::graph::Lineage;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Opaque {
    /// Whether it is one of the DataStream API's own, none of which makes watermarks.
    is_flinks: bool,
}

impl Opaque {
    pub(super) fn lower(self, operator: &mut Lowered) {
        operator.file.watermarks = (!self.is_flinks).then_some(true);
        operator.lineage_by_stand_in(Lineage::Earlier);
    }
}
