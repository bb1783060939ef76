//! An assigner of timestamps and watermarks, which leaves the attributes alone.

use serde::Deserialize;

use super::Lowered;
use crate::model::graph::Kind;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Timestamps {
    /// Whether it is known to give no watermark.
    lacks_watermarks: bool,
}

impl Timestamps {
    pub(super) fn lower(self, operator: &mut Lowered) {
        operator.file.kind = Kind::Timestamps;
        operator.file.watermarks = self.lacks_watermarks.then_some(false);
    }
}
