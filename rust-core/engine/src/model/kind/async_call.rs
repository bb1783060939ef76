//! Asynchronous I/O. A result has the timestamp of its tuple, but comes after later ones have gone in.

use serde::Deserialize;

use super::Lowered;
use crate::lang::batch::Reason;
use crate::model::graph::{Kind, Lineage};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AsyncCall {
    /// How long a call may take; 0 or less if there is no limit.
    timeout: i64,
    /// Whether it is a lookup join of SQL, whose call gives nothing only if the row has no partner.
    #[serde(default)]
    looks_up: bool,
}

impl AsyncCall {
    pub(super) fn lower(self, operator: &mut Lowered) {
        use Reason::*;
        operator.file.kind = Kind::Map;
        operator.file.flat = true;
        operator.file.timeout = (self.timeout > 0).then_some(self.timeout);
        if self.looks_up {
            operator.taps = &[Unmatched, TimedOut, Awaited, Unanswered];
        } else {
            operator.may_drop("parts of a record, when it emits output for the other parts");
            operator.taps = &[NoOutput, TimedOut, Awaited, Unanswered];
        }
        operator.file.tells_calls = true;
        operator.lineage_by_stand_in(Lineage::Earlier);
    }
}
