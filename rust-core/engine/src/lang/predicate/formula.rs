//! A condition with NOT only on its leaves, so that making one TRUE can lose no tuple.

use std::collections::HashSet;
use std::sync::Arc;

use crate::lang::eval::constant;
use crate::lang::expr::{Comparison, Expr, Op, Precedence};
use crate::lang::time::{Span, TimeSet};
use crate::lang::types::Type;
use crate::lang::value::Value;
use crate::text::shortened;

/// Of a condition that is named as ignored, which it may be at every input.
pub(crate) const MAX_QUOTED_CHARS: usize = 500;

/// Holds when `expr` comes out as `wanted`. The flag stays a flag because `NOT x < 1` is not
/// `x >= 1` for NaN.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Leaf {
    pub(crate) expr: Expr,
    pub(crate) wanted: bool,
    /// Which of the question's conditions this was translated from.
    pub(crate) origins: Arc<[usize]>,
}

impl Leaf {
    /// A condition that no question holds, so it is never reported as ignored.
    pub(crate) fn of_our_own(op: Op, args: Vec<Expr>) -> Formula {
        Formula::leaf(Leaf {
            expr: Expr::new(op, args, Type::Boolean),
            wanted: true,
            origins: [].into(),
        })
    }

    /// The timestamps that satisfy it, if it compares `rowtime` with a constant.
    pub(super) fn time_set(&self) -> Option<TimeSet> {
        if let (Op::In(items), Op::Rowtime) = (self.expr.op(), self.expr.args().first()?.op()) {
            let instants =
                items.iter().map(|item| item.as_integer().and_then(|time| Span::new(time, time)));
            let listed = TimeSet::of(instants.collect::<Option<Vec<_>>>()?);
            return Some(if self.wanted { listed } else { listed.complement() });
        }
        let (Op::Compare(comparison), [a, b]) = (self.expr.op(), self.expr.args()) else {
            return None;
        };
        let (comparison, bound) = match (a.op(), b.op()) {
            (Op::Rowtime, _) => (*comparison, b),
            (_, Op::Rowtime) => (comparison.mirrored(), a),
            _ => return None,
        };
        let bound = constant(bound)?.as_integer()?;
        let parts = [
            Span::from_to(None, Some(bound)),
            Span::new(bound, bound),
            bound.checked_add(1).and_then(|after| Span::from_to(Some(after), None)),
        ];
        let holds = |part: &Span| Comparison::holds(comparison, part.first, bound) == self.wanted;
        Some(TimeSet::of(parts.into_iter().flatten().filter(holds)))
    }

    fn text_at(&self, context: Precedence) -> String {
        match self.wanted {
            true => self.expr.text_at(context),
            false => Expr::new(Op::Not, vec![self.expr.clone()], Type::Boolean).text_at(context),
        }
    }
}

/// It has no NOT node, so replacing any part by TRUE can only let more tuples through.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Formula {
    Constant(bool),
    Leaf(Leaf),
    And(Vec<Formula>),
    Or(Vec<Formula>),
}

impl Formula {
    pub(crate) const TRUE: Formula = Formula::Constant(true);
    pub(crate) const FALSE: Formula = Formula::Constant(false);

    /// Appends the text of each leaf to `conditions`, which its `origins` then index.
    pub(crate) fn of(expr: &Expr, wanted: bool, conditions: &mut Vec<String>) -> Formula {
        match expr.op() {
            Op::Not => Formula::of(&expr.args()[0], !wanted, conditions),
            op @ (Op::And | Op::Or) => {
                let parts = expr.args().iter().map(|arg| Formula::of(arg, wanted, conditions));
                if (*op == Op::And) == wanted { Formula::and(parts) } else { Formula::or(parts) }
            }
            _ => {
                let leaf = Leaf { expr: expr.clone(), wanted, origins: [conditions.len()].into() };
                conditions.push(shortened(leaf.text_at(Precedence::Or), MAX_QUOTED_CHARS));
                Formula::leaf(leaf)
            }
        }
    }

    pub(crate) fn leaf(leaf: Leaf) -> Formula {
        match constant(&leaf.expr) {
            Some(value) => Formula::Constant(value == Value::Boolean(leaf.wanted)),
            None => Formula::Leaf(leaf),
        }
    }

    pub(crate) fn and(parts: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::joined(parts, true)
    }

    pub(crate) fn or(parts: impl IntoIterator<Item = Formula>) -> Formula {
        Formula::joined(parts, false)
    }

    /// Flattens and drops repeats. `neutral` is TRUE for AND, and FALSE for OR.
    fn joined(parts: impl IntoIterator<Item = Formula>, neutral: bool) -> Formula {
        let mut kept = vec![];
        let mut decided = false;
        for part in parts {
            match part {
                Formula::Constant(value) => decided |= value != neutral,
                Formula::And(inner) if neutral => kept.extend(inner),
                Formula::Or(inner) if !neutral => kept.extend(inner),
                other => kept.push(other),
            }
        }
        let mut seen = HashSet::new();
        kept.retain(|part| seen.insert(part.clone()));
        match kept.len() {
            _ if decided => Formula::Constant(!neutral),
            0 => Formula::Constant(neutral),
            1 => kept.remove(0),
            _ if neutral => Formula::And(kept),
            _ => Formula::Or(kept),
        }
    }

    pub(crate) fn map_leaves(&self, replace: &mut impl FnMut(&Leaf) -> Formula) -> Formula {
        match self {
            Formula::Constant(_) => self.clone(),
            Formula::Leaf(leaf) => replace(leaf),
            Formula::And(parts) => Formula::and(parts.iter().map(|p| p.map_leaves(replace))),
            Formula::Or(parts) => Formula::or(parts.iter().map(|p| p.map_leaves(replace))),
        }
    }

    /// The timestamps that satisfy it, if it only compares `rowtime` with constants.
    pub(super) fn time_set(&self) -> Option<TimeSet> {
        let union = |sets: Vec<TimeSet>| {
            TimeSet::of(sets.iter().flat_map(|set| set.spans().iter().copied()))
        };
        let sets =
            |parts: &[Formula]| parts.iter().map(Formula::time_set).collect::<Option<Vec<_>>>();
        match self {
            Formula::Constant(holds) => Some(TimeSet::of(holds.then_some(Span::ALL))),
            Formula::Leaf(leaf) => leaf.time_set(),
            Formula::Or(parts) => sets(parts).map(union),
            Formula::And(parts) => {
                Some(union(sets(parts)?.iter().map(TimeSet::complement).collect()).complement())
            }
        }
    }

    /// An expression that is TRUE just when this holds.
    pub(crate) fn to_expr(&self) -> Expr {
        let joined = |op, parts: &[Formula]| {
            Expr::new(op, parts.iter().map(Formula::to_expr).collect(), Type::Boolean)
        };
        match self {
            Formula::Constant(holds) => Expr::literal(Value::Boolean(*holds)),
            Formula::Leaf(Leaf { expr, wanted: true, .. }) => expr.clone(),
            Formula::Leaf(Leaf { expr, .. }) => {
                Expr::new(Op::Not, vec![expr.clone()], Type::Boolean)
            }
            Formula::And(parts) => joined(Op::And, parts),
            Formula::Or(parts) => joined(Op::Or, parts),
        }
    }

    /// Its leaves, with those on time counted by their spans.
    pub(super) fn extent(&self) -> usize {
        let spans = |leaf: &Leaf| leaf.time_set().map_or(1, |set| set.spans().len());
        self.leaves().into_iter().map(spans).sum()
    }

    pub(crate) fn leaves(&self) -> Vec<&Leaf> {
        match self {
            Formula::Constant(_) => vec![],
            Formula::Leaf(leaf) => vec![leaf],
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().flat_map(Formula::leaves).collect()
            }
        }
    }

    pub(crate) fn text_at(&self, context: Precedence) -> String {
        let (parts, joint, own) = match self {
            Formula::Constant(true) => return "TRUE".into(),
            Formula::Constant(false) => return "FALSE".into(),
            Formula::Leaf(leaf) => return leaf.text_at(context),
            Formula::And(parts) => (parts, " AND ", Precedence::And),
            Formula::Or(parts) => (parts, " OR ", Precedence::Or),
        };
        let text = parts.iter().map(|p| p.text_at(Precedence::Not)).collect::<Vec<_>>().join(joint);
        if own < context { format!("({text})") } else { text }
    }
}
