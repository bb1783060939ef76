//! Asynchronous I/O. A result has the timestamp of its tuple, but comes after later ones have gone in.

use serde::Deserialize;

use super::Lowered;
use crate::model::graph::{Kind, Lineage};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AsyncCall {}

impl AsyncCall {
    pub(super) fn lower(self, operator: &mut Lowered) {
        operator.file.kind = Kind::Map;
        operator.may_drop("tuples whose calls give nothing or time out");
        operator.lineage_by_stand_in(Lineage::Earlier);
    }
}
