//! What is known to hold of a tuple and of those that it was made from.

use std::rc::Rc;

use super::grid::Grid;
use crate::lang::expr::{Comparison, Expr, Op};
use crate::lang::predicate::Formula;
use crate::lang::time::Delay;
use crate::lang::types::{ExactType, Type};
use crate::lang::value::{Exact, Value};

/// Its variables are attributes with names of our own. As it has no NOT, any part may be left out.
#[derive(Debug)]
pub(super) enum Claim {
    All(Vec<Rc<Claim>>),
    Any(Vec<Rc<Claim>>),
    /// The expression comes out as the flag, and so is not NULL.
    Holds(Expr, bool),
    /// Unlike SQL's `=`, this is true of two NULLs and of two NaNs.
    Same(Expr, Expr),
    OnGrid(Expr, Grid),
    /// Bounds on the first time minus the second.
    After(Expr, Expr, Delay),
}

impl Claim {
    pub(super) const TRUE: Claim = Claim::All(vec![]);
    pub(super) const FALSE: Claim = Claim::Any(vec![]);

    pub(super) fn that(condition: &Expr) -> Claim {
        Claim::of(&Formula::of(condition, true, &mut vec![]))
    }

    fn of(formula: &Formula) -> Claim {
        let each = |parts: &[Formula]| parts.iter().map(|part| Rc::new(Claim::of(part))).collect();
        match formula {
            Formula::Constant(true) => Claim::TRUE,
            Formula::Constant(false) => Claim::FALSE,
            Formula::Leaf(leaf) if leaf.expr.any(|part| part.ty().is_unrecorded()) => Claim::TRUE,
            Formula::Leaf(leaf) => {
                Claim::Holds(with_json_typed(&with_literals_exact(&leaf.expr)), leaf.wanted)
            }
            Formula::And(parts) => Claim::All(each(parts)),
            Formula::Or(parts) => Claim::Any(each(parts)),
        }
    }

    pub(super) fn size(&self) -> usize {
        let mut size = 1;
        self.each_expr(&mut |expr| size += expr.size());
        size
    }

    pub(super) fn each_expr(&self, visit: &mut impl FnMut(&Expr)) {
        match self {
            Claim::All(parts) | Claim::Any(parts) => parts.iter().for_each(|p| p.each_expr(visit)),
            Claim::Holds(a, _) | Claim::OnGrid(a, _) => visit(a),
            Claim::Same(a, b) | Claim::After(a, b, _) => [a, b].into_iter().for_each(visit),
        }
    }

    pub(super) fn map(&self, change: &impl Fn(&Expr) -> Expr) -> Claim {
        let each = |parts: &[Rc<Claim>]| parts.iter().map(|p| Rc::new(p.map(change))).collect();
        match self {
            Claim::All(parts) => Claim::All(each(parts)),
            Claim::Any(parts) => Claim::Any(each(parts)),
            Claim::Holds(a, wanted) => Claim::Holds(change(a), *wanted),
            Claim::Same(a, b) => Claim::Same(change(a), change(b)),
            Claim::OnGrid(a, grid) => Claim::OnGrid(change(a), *grid),
            Claim::After(a, b, delay) => Claim::After(change(a), change(b), *delay),
        }
    }
}

/// Gives the literals that an exact value is compared with its type, so that one scale has them all.
fn with_literals_exact(test: &Expr) -> Expr {
    let subject = test.args().iter().find(|arg| arg.as_literal().is_none());
    let Some(own @ &Type::Exact(ty)) = subject.map(Expr::ty) else { return test.clone() };
    let exact = |value: &Value| {
        let number = Exact::of(value).filter(|_| own.common(&value.scalar_type()).is_some());
        number.map_or_else(|| value.clone(), |number| Exact { ty, ..number }.into())
    };
    let op = match test.op() {
        Op::In(items) => Op::In(items.iter().map(exact).collect()),
        op @ Op::Compare(_) => op.clone(),
        _ => return test.clone(),
    };
    let arg =
        |arg: &Expr| arg.as_literal().map_or_else(|| arg.clone(), |v| Expr::literal(exact(v)));
    Expr::new(op, test.args().iter().map(arg).collect(), Type::Boolean)
}

/// Whether a value of JSON that is a time could equal it, as it could other spellings of the same.
fn may_be_time(text: &str) -> bool {
    let times = [ExactType::Instant, ExactType::DateTime, ExactType::Time];
    text.contains(['-', '/', ':'])
        && times.into_iter().any(|ty| Exact::from_text(ty, text).is_some())
}

/// A JSON value compares with a literal only if it is of the literal's sort, so it may be cast.
fn with_json_typed(test: &Expr) -> Expr {
    let literals: Vec<&Value> = match (test.op(), test.args()) {
        (Op::In(items), _) => items.iter().collect(),
        (Op::Compare(_), args) => args.iter().filter_map(Expr::as_literal).collect(),
        _ => return test.clone(),
    };
    let sort = |value: &&Value| match value {
        Value::String(text) if may_be_time(text) => None,
        Value::Exact(_) => None,
        Value::Boolean(_) | Value::String(_) | Value::Double(_) => Some(value.scalar_type()),
        // Beyond that, two longs may differ where their doubles do not.
        _ => value.as_integer().filter(|v| v.unsigned_abs() < 1 << 53).map(|_| Type::Double),
    };
    let Some(ty) = literals.iter().map(sort).reduce(|a, b| a.filter(|a| b.as_ref() == Some(a)))
    else {
        return test.clone();
    };
    let typed = |arg: &Expr| match &ty {
        Some(ty) if *arg.ty() == Type::Dynamic && !arg.any(|e| *e.ty() == Type::Float) => {
            Expr::new(Op::Cast, vec![arg.clone()], ty.clone())
        }
        _ => arg.clone(),
    };
    Expr::new(test.op().clone(), test.args().iter().map(typed).collect(), Type::Boolean)
}

/// What `at_most` and `at_least` promise. An aggregate may skip a NULL or a NaN, or end as one.
pub(super) fn bounded_by(result: &Expr, never: Comparison, member: &Expr) -> Claim {
    let test = |op, args: &[&Expr], wanted| {
        let args = args.iter().map(|arg| (*arg).clone()).collect();
        Rc::new(Claim::Holds(Expr::new(op, args, Type::Boolean), wanted))
    };
    Claim::Any(vec![
        test(Op::Compare(never), &[result, member], false),
        test(Op::IsNull, &[result], true),
        test(Op::IsNull, &[member], true),
    ])
}
