//! Rules a predicate out for tuples of which only the least and greatest values are known.

use super::constant;
use crate::lang::batch::Bounds;
use crate::lang::expr::{Comparison, Expr, Op};
use crate::lang::predicate::{Formula, Leaf};
use crate::lang::types::Type;
use crate::lang::value::Value;

/// Gives the bounds of a top-level attribute, if it is an integer that is never unknown.
pub(crate) type BoundsOf<'a> = &'a dyn Fn(&str) -> Option<Bounds>;

impl Formula {
    /// False only if no tuple within the bounds can satisfy it.
    pub(crate) fn allows(&self, bounds: BoundsOf) -> bool {
        match self {
            Formula::Constant(value) => *value,
            Formula::Leaf(leaf) => allows(leaf, bounds).unwrap_or(true),
            Formula::And(parts) => parts.iter().all(|part| part.allows(bounds)),
            Formula::Or(parts) => parts.iter().any(|part| part.allows(bounds)),
        }
    }
}

/// `None` unless it compares an attribute that has bounds with integers.
fn allows(leaf: &Leaf, bounds: BoundsOf) -> Option<bool> {
    let (comparison, (least, greatest), value) = match (leaf.expr.op(), leaf.expr.args()) {
        (Op::In(items), [subject]) if leaf.wanted => {
            let (least, greatest) = bounds_of(subject, bounds)?;
            let is_within = |item| integer(item).is_none_or(|it| (least..=greatest).contains(&it));
            return Some(items.iter().any(is_within));
        }
        (Op::Compare(comparison), [a, b]) => match bounds_of(a, bounds) {
            Some(own) => (*comparison, own, b),
            None => (comparison.mirrored(), bounds_of(b, bounds)?, a),
        },
        _ => return None,
    };
    let value = integer(&constant(value)?)?;
    let comparison = if leaf.wanted { comparison } else { comparison.opposite() };
    Some(match comparison {
        Comparison::Equal => (least..=greatest).contains(&value),
        other => other.holds(least, value) || other.holds(greatest, value),
    })
}

fn bounds_of(expr: &Expr, bounds: BoundsOf) -> Option<Bounds> {
    match (expr.op(), expr.args()) {
        (Op::Attribute(path), _) if path.len() == 1 => bounds(&path[0]),
        (Op::Cast, [narrower]) if *expr.ty() == Type::Long => bounds_of(narrower, bounds),
        _ => None,
    }
}

fn integer(value: &Value) -> Option<i64> {
    matches!(value, Value::Int(_) | Value::Long(_)).then(|| value.as_integer()).flatten()
}
