//! What a probe records beside a tuple's attributes. The adapter's `Reason` says the same.

use super::{Graph, InputId};
use crate::batch::Reason;
use crate::types::{Schema, Type};

pub(crate) const KEY: &str = "$key";
/// The watermark that a late tuple met.
pub(crate) const WATERMARK: &str = "$watermark";
/// The tuple that was chosen instead.
pub(crate) const WINNER: &str = "$winner";

impl Graph {
    pub(crate) fn recorded_schema(&self, input: InputId, reason: Reason) -> Schema {
        use Reason::*;
        let own = if reason == Given {
            &self.operator_at(input).output
        } else {
            &self.inputs[input].schema
        };
        let has_key = matches!(
            reason,
            Unmatched | Late | PartlyLate | NoOutput | Diverted | Seen | Emitted | Paired | Aside
        );
        let details = [
            (KEY, self.operator_at(input).key_type.clone().filter(|_| has_key)),
            (WATERMARK, reason.is_late().then_some(Type::Long)),
            (WINNER, (reason == Superseded).then(|| Type::Struct(own.clone()))),
        ];
        let details = details.into_iter().filter_map(|(name, ty)| Some((name.into(), ty?)));
        own.fields().iter().filter(|_| reason.has_tuple()).cloned().chain(details).collect()
    }
}
