//! Evaluates a predicate on batches, choosing the order of its conditions as it goes: first those
//! that settle most rows for their cost. A batch with no row left open skips the rest.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use arrow_buffer::BooleanBuffer;

use super::fuel::Fuel;
use super::kernels::uniform;
use super::vector::{Matches, leaf_matches, time_matches};
use crate::lang::batch::Batch;
use crate::lang::expr::{Arithmetic, Expr, Function, Op};
use crate::lang::predicate::{Formula, Leaf, Predicate};
use crate::lang::time::{Span, TimeSet};
use crate::lang::types::Type;

/// A share of rows, in this many parts.
const WHOLE: u32 = 1 << 16;

/// A predicate, made ready to be evaluated on whole batches.
#[derive(Debug, Default)]
pub struct Evaluator {
    terms: Vec<(TimeSet, Node)>,
}

#[derive(Debug)]
enum Node {
    Constant(bool),
    Leaf(Leaf),
    Junction { is_and: bool, parts: Vec<Part> },
}

#[derive(Debug)]
struct Part {
    node: Node,
    cost: u64,
    /// The share of the rows open before it that it has lately settled. Subtasks share it.
    settles: AtomicU32,
}

impl Evaluator {
    /// Prepares a predicate once, for any number of batches.
    pub fn new(predicate: &Predicate) -> Evaluator {
        Evaluator {
            terms: predicate
                .terms
                .iter()
                .map(|term| (term.time.clone(), Node::of(&term.formula)))
                .collect(),
        }
    }

    pub(crate) fn overlaps(&self, span: Span) -> bool {
        self.terms.iter().any(|(time, _)| time.overlaps(span))
    }

    /// `None` when the batch's time rules it out unread.
    pub fn evaluate(&self, batch: &Batch) -> Option<Matches> {
        self.evaluate_since(batch, None, &Fuel::new(Fuel::BATCH))
    }

    /// `starts` has an instant for each row, which must be in time as well as its timestamp.
    pub(crate) fn evaluate_since(
        &self,
        batch: &Batch,
        starts: Option<&[i64]>,
        fuel: &Fuel,
    ) -> Option<Matches> {
        let relevant = self.terms.iter().filter(|(time, _)| time.overlaps(batch.span()));
        let matches = relevant.map(|(time, node)| {
            let mut in_time = time_matches(time, batch);
            if let Some(starts) = starts {
                let since =
                    BooleanBuffer::collect_bool(starts.len(), |row| time.contains(starts[row]));
                in_time = in_time.and(&Matches::exactly(since));
            }
            match node {
                Node::Constant(true) => in_time,
                node => node.matches(batch, &in_time.possibly, fuel).and(&in_time),
            }
        });
        matches.reduce(|a, b| a.or(&b))
    }
}

impl Node {
    fn of(formula: &Formula) -> Node {
        let part = |formula: &Formula| Part {
            node: Node::of(formula),
            cost: formula.leaves().iter().map(|leaf| cost(&leaf.expr)).sum::<u64>().max(1),
            settles: AtomicU32::new(WHOLE / 2),
        };
        match formula {
            Formula::Constant(value) => Node::Constant(*value),
            Formula::Leaf(leaf) => Node::Leaf(leaf.clone()),
            Formula::And(parts) => {
                Node::Junction { is_and: true, parts: parts.iter().map(part).collect() }
            }
            Formula::Or(parts) => {
                Node::Junction { is_and: false, parts: parts.iter().map(part).collect() }
            }
        }
    }

    /// Right for the rows in `open`; the caller discards the others.
    fn matches(&self, batch: &Batch, open: &BooleanBuffer, fuel: &Fuel) -> Matches {
        let (is_and, parts) = match self {
            Node::Constant(value) => return Matches::exactly(uniform(batch.rows(), *value)),
            Node::Leaf(leaf) => return leaf_matches(leaf, batch, open, fuel),
            Node::Junction { is_and, parts } => (*is_and, parts),
        };
        let mut so_far = Matches::exactly(uniform(batch.rows(), is_and));
        let (mut open, mut open_rows) = (open.clone(), open.count_set_bits());
        for part in best_first(parts) {
            if open_rows == 0 {
                break;
            }
            let next = part.node.matches(batch, &open, fuel);
            so_far = if is_and { so_far.and(&next) } else { so_far.or(&next) };
            open = if is_and { &open & &next.possibly } else { &open & &!next.certainly() };
            let before = std::mem::replace(&mut open_rows, open.count_set_bits());
            let settled = ((before - open_rows) as u64 * u64::from(WHOLE) / before as u64) as u32;
            part.settles.store((3 * part.settles.load(Relaxed) + settled) / 4, Relaxed);
        }
        so_far
    }
}

fn best_first(parts: &[Part]) -> impl Iterator<Item = &Part> {
    // The keys are read once, as another subtask may change them during the sort.
    let rank = |part: &Part| {
        part.cost * u64::from(WHOLE) / u64::from(part.settles.load(Relaxed) + WHOLE / 256)
    };
    let mut ranked: Vec<(u64, &Part)> = parts.iter().map(|part| (rank(part), part)).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, part)| part)
}

/// Roughly, in passes over a column of numbers.
fn cost(expr: &Expr) -> u64 {
    let own = match expr.op() {
        Op::Attribute(_) if *expr.ty() == Type::String => 15,
        Op::Attribute(_) if expr.ty().is_exact() => 100,
        Op::Literal(_) | Op::Attribute(_) | Op::Rowtime => 0,
        Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder) | Op::In(_) => 8,
        Op::Compare(_) | Op::IsNull | Op::Arithmetic(_) | Op::Negate | Op::Cast => 1,
        Op::Call(
            Function::Abs | Function::Sign | Function::Floor | Function::Ceil | Function::Round,
        ) => 4,
        Op::Like { .. } => 50,
        Op::Field(_) | Op::AnyMatch | Op::AllMatch | Op::CountMatch => 2000,
        _ => 300,
    };
    own + expr.args().iter().map(cost).sum::<u64>()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tests::support::{batch, predicate, schema, tuple};

    #[test]
    fn conditions_are_ordered_by_cost_and_then_by_what_they_turn_out_to_settle() {
        let schema = schema(json!({"n": "int", "s": "string"}));
        let evaluator =
            Evaluator::new(&predicate("upper(s) = 'A' AND n >= 0 AND n < 5", &schema).unwrap());
        let order = || {
            let Node::Junction { parts, .. } = &evaluator.terms[0].1 else { panic!() };
            let text = |part: &Part| {
                if let Node::Leaf(leaf) = &part.node { leaf.expr.to_string() } else { panic!() }
            };
            best_first(parts).map(text).collect::<Vec<_>>()
        };
        assert_eq!(order(), ["n >= 0", "n < 5", "upper(s) = 'A'"]);

        let tuples: Vec<_> =
            (0..100).map(|n| tuple(json!({"rowtime": 0, "n": n, "s": "a"}), &schema)).collect();
        assert_eq!(evaluator.evaluate(&batch(&schema, &tuples)).unwrap().count(), 5);
        assert_eq!(order(), ["n < 5", "n >= 0", "upper(s) = 'A'"]);
    }
}
