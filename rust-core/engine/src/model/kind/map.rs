//! A map or a projection, which gives one output for each tuple and so loses none.

use serde::Deserialize;

use super::Lowered;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Map {
    /// Whether Flink gives its function any state: by key, or of the subtask.
    keeps_state: bool,
}

impl Map {
    pub(super) fn lower(self, operator: &mut Lowered) {
        operator.maps_each_tuple(self.keeps_state);
    }
}
