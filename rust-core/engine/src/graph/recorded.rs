//! What a probe records beside a tuple's attributes. The adapter's `Reason` says the same.

use super::{Graph, InputId, OperatorId};
use crate::batch::{Label, Reason};
use crate::types::{Schema, Type};

pub(crate) const KEY: &str = "$key";
/// The watermark that a late tuple met.
pub(crate) const WATERMARK: &str = "$watermark";
/// The tuple that was chosen instead.
pub(crate) const WINNER: &str = "$winner";
/// What provenance links rows by. Each reason has so many of these, from the first on.
pub(crate) const LINKS: [&str; 5] = ["$order", "$first", "$last", "$pair", "$size"];

pub(crate) fn is_detail(name: &str) -> bool {
    [KEY, WATERMARK, WINNER].contains(&name) || LINKS.contains(&name)
}

impl Graph {
    pub(crate) fn recorded_schema(&self, input: InputId, label: Label) -> Schema {
        use Reason::*;
        let (reason, operator) = (label.reason, self.inputs[input].operator);
        let own = match label.output() {
            Some(output) => self.output_schema(operator, output),
            None if reason == Given => {
                self.output_schema(operator, label.reached.trailing_zeros() as usize)
            }
            None => &self.inputs[input].schema,
        };
        let has_key = !matches!(reason, Result | Filtered | Superseded | Taken | Given);
        let links = match reason {
            Entered | Made => 1,
            Placed | Cleared => 3,
            Fired => 5,
            _ => 0,
        };
        let details = [
            (KEY, self.operators[operator].key_type.clone().filter(|_| has_key)),
            (WATERMARK, reason.is_late().then_some(Type::Long)),
            (WINNER, (reason == Superseded).then(|| Type::Struct(own.clone()))),
        ];
        let details = (details.into_iter())
            .chain(LINKS[..links].iter().map(|name| (*name, Some(Type::Long))))
            .filter_map(|(name, ty)| Some((name.into(), ty?)));
        own.fields().iter().filter(|_| reason.has_tuple()).cloned().chain(details).collect()
    }

    fn output_schema(&self, operator: OperatorId, output: usize) -> &Schema {
        let reader = (output > 0).then(|| self.readers(operator, output).next()).flatten();
        reader.map_or(&self.operators[operator].output, |input| &self.inputs[input].schema)
    }

    /// The inputs that one of an operator's outputs goes to.
    pub(crate) fn readers(
        &self,
        operator: OperatorId,
        output: usize,
    ) -> impl Iterator<Item = InputId> + '_ {
        (0..self.inputs.len()).filter(move |input| {
            let mut edges = self.inputs[*input].edges.iter();
            edges.any(|edge| (edge.from, edge.output) == (operator, output))
        })
    }
}
