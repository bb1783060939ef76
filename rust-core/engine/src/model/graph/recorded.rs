//! What a probe records beside a tuple's attributes.

use super::{Graph, InputId, OperatorId};
use crate::lang::batch::{Label, Reason, Subject};
use crate::lang::types::{Schema, Type};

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

/// A column that a tap has beside the attributes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Column {
    /// It starts with a dollar sign, which no attribute's name does.
    pub name: &'static str,
    /// What it holds.
    pub ty: ColumnType,
}

/// The type of a tap's own column, in terms of the operator's types.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnType {
    /// A 64-bit integer.
    Long,
    /// The operator's key.
    Key,
    /// A tuple of the same type as the row's.
    Tuple,
}

impl Column {
    /// Those of the tap for a reason, in order. `has_key` says whether the operator's is recorded.
    pub(crate) fn all(reason: Reason, has_key: bool) -> Vec<Column> {
        use Reason::*;
        let (is_by_key, longs): (bool, &[&'static str]) = match reason {
            Result | Filtered | Superseded | Taken | Given => (false, &[]),
            Unmatched | NoOutput | Diverted | Seen | Emitted | Paired | Aside => (true, &[]),
            Late | PartlyLate => (true, &[WATERMARK]),
            Entered | Made => (true, &LINKS[..1]),
            Placed | Cleared => (true, &LINKS[..3]),
            Fired => (true, &LINKS),
        };
        let key = (is_by_key && has_key).then_some(Column { name: KEY, ty: ColumnType::Key });
        let winner =
            (reason == Superseded).then_some(Column { name: WINNER, ty: ColumnType::Tuple });
        let longs = longs.iter().map(|name| Column { name, ty: ColumnType::Long });
        key.into_iter().chain(winner).chain(longs).collect()
    }
}

impl Graph {
    /// The columns of a batch with that label, from the probe at `input`.
    pub(crate) fn recorded_schema(&self, input: InputId, label: Label) -> Schema {
        let operator = self.inputs[input].operator;
        let none = Schema::default();
        let own = match label.reason.subject() {
            Subject::Input => &self.inputs[input].schema,
            Subject::Output => {
                self.output_schema(operator, label.reached.trailing_zeros() as usize)
            }
            Subject::Nothing => &none,
        };
        let key = &self.operators[operator].key_type;
        let columns = Column::all(label.reason, key.is_some()).into_iter().filter_map(|column| {
            let ty = match column.ty {
                ColumnType::Long => Type::Long,
                ColumnType::Key => key.clone()?,
                ColumnType::Tuple => Type::Struct(own.clone()),
            };
            Some((column.name.into(), ty))
        });
        own.fields().iter().cloned().chain(columns).collect()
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
