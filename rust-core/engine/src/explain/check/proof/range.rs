//! The values that an expression can take, given those that its operands can.
//!
//! What cannot be computed, such as a division by zero, counts as any value.

use super::domain::{Domain, Scale, are_ordered};
use crate::lang::eval::constant;
use crate::lang::expr::{Arithmetic, Comparison, Expr, Function, Op};
use crate::lang::time::Span;
use crate::lang::types::Type;
use crate::lang::value::Value;

/// Up to this many combinations of operands are simply tried.
const MAX_TRIED: usize = 32;

/// The evaluator's result for these operands.
fn applied(expr: &Expr, operands: &[Value]) -> Value {
    let args = operands.iter().cloned().map(Expr::literal).collect();
    constant(&Expr::new(expr.op().clone(), args, expr.ty().clone())).unwrap_or(Value::Unknown)
}

fn combinations(choices: &[Vec<Value>]) -> Vec<Vec<Value>> {
    choices.iter().fold(vec![vec![]], |so_far, choice| {
        let longer =
            |start: &Vec<Value>, next: &Value| [start.clone(), vec![next.clone()]].concat();
        so_far.iter().flat_map(|start| choice.iter().map(move |next| longer(start, next))).collect()
    })
}

impl Scale {
    pub(super) fn range(&self, expr: &Expr, operands: &[Domain]) -> Domain {
        let (ty, args) = (expr.ty(), expr.args());
        match (expr.op(), operands) {
            (Op::Literal(value), _) => self.only(value, ty),
            (Op::IsNull, [value]) => outcomes(value.null, value.has_values(), false),
            (Op::Compare(how), [a, b]) => {
                let can_be = |wanted| {
                    !self
                        .admitted(args[0].ty(), (*how, wanted), (b, args[1].ty()))
                        .and(a)
                        .is_empty()
                };
                outcomes(can_be(true), can_be(false), a.null || b.null)
            }
            (Op::In(items), [value]) => {
                let can_be =
                    |wanted| !self.listed(args[0].ty(), items, wanted).and(value).is_empty();
                outcomes(can_be(true), can_be(false), value.null || items.contains(&Value::Null))
            }
            (Op::Case, _) => self.case(expr, operands),
            (_, []) => Domain::any(ty),
            (op, _) if is_strict(op) && !operands.iter().all(Domain::has_values) => Domain::null(),
            _ => (self.tried(expr, operands))
                .or_else(|| self.bounded(expr, operands))
                .unwrap_or_else(|| Domain::any(ty)),
        }
    }

    /// The values of `ty` for which `value IN items` can come out as `wanted`.
    pub(super) fn listed(&self, ty: &Type, items: &[Value], wanted: bool) -> Domain {
        let each = items.iter().map(|item| {
            let own = item.scalar_type();
            self.admitted(ty, (Comparison::Equal, true), (&self.only(item, &own), &own))
        });
        let equal = Domain::union(&each.collect::<Vec<_>>());
        let all = Domain { null: false, ..Domain::any(ty) };
        let is_comparable = |item: &Value| are_ordered(ty, &item.scalar_type());
        match wanted {
            true => equal,
            false if items.contains(&Value::Null) => Domain::of([]),
            false if !items.iter().all(is_comparable) => all,
            false => all.and(&Domain { keys: equal.keys.complement(), ..all }),
        }
    }

    fn case(&self, expr: &Expr, operands: &[Domain]) -> Domain {
        let mut results = vec![];
        for (args, domains) in expr.args().chunks(2).zip(operands.chunks(2)) {
            let is_test = args.len() == 2 && *args[0].ty() == Type::Boolean;
            if !is_test || domains[0].keys.contains(1) {
                let cast = Expr::new(Op::Cast, args[args.len() - 1..].to_vec(), expr.ty().clone());
                results.push(match cast.args()[0].ty() == expr.ty() {
                    true => domains[args.len() - 1].clone(),
                    false => self.range(&cast, &domains[args.len() - 1..]),
                });
            }
            if is_test && domains[0] == Domain::truth(true) {
                break;
            }
        }
        Domain::union(&results)
    }

    fn tried(&self, expr: &Expr, operands: &[Domain]) -> Option<Domain> {
        let members = |(domain, arg): (_, &Expr)| self.members(domain, arg.ty(), MAX_TRIED);
        let choices: Vec<_> =
            operands.iter().zip(expr.args()).map(members).collect::<Option<_>>()?;
        let count = choices.iter().try_fold(1, |count: usize, own| count.checked_mul(own.len()))?;
        let result = |operands: &Vec<Value>| self.only(&applied(expr, operands), expr.ty());
        (count <= MAX_TRIED)
            .then(|| Domain::union(&combinations(&choices).iter().map(result).collect::<Vec<_>>()))
    }

    fn bounded(&self, expr: &Expr, operands: &[Domain]) -> Option<Domain> {
        use Function::*;
        let (ty, args) = (expr.ty(), expr.args());
        if matches!(expr.op(), Op::CountMatch | Op::Call(Length | Cardinality | Locate)) {
            return Some(Domain { null: true, ..Domain::of(Span::new(0, i32::MAX.into())) });
        } else if !ty.is_primitive_number()
            || !args.iter().all(|arg| arg.ty().is_primitive_number())
        {
            return None;
        } else if *expr.op() == Op::Call(Coalesce) && args.iter().all(|arg| arg.ty() == ty) {
            let null = operands.iter().all(|operand| operand.null);
            return Some(Domain { null, ..Domain::union(operands) });
        }
        let hulls: Vec<Span> = operands.iter().map(|o| o.keys.hull()).collect::<Option<_>>()?;
        let mut domain = match args.iter().all(|arg| arg.ty().is_integer()) && ty.is_integer() {
            true => {
                let (least, most) = whole_bounds(expr.op(), &hulls)?;
                let span = Span::new(least.try_into().ok()?, most.try_into().ok()?)?;
                // Otherwise it wraps.
                Domain::any(ty).keys.covers(span).then(|| Domain::of([span]))?
            }
            false => self.real_bounds(expr, &hulls)?,
        };
        domain.null = operands.iter().any(|operand| operand.null);
        if operands.iter().any(|operand| operand.nan) {
            let nan = if ty.is_integer() { Domain::of(Span::new(0, 0)) } else { Domain::of([]) };
            domain = Domain::union(&[domain, Domain { nan: !ty.is_integer(), ..nan }]);
        }
        Some(domain)
    }

    /// Rounding keeps order, so these are at their least and most where their operands are.
    fn real_bounds(&self, expr: &Expr, hulls: &[Span]) -> Option<Domain> {
        use {Arithmetic::*, Function::*};
        let is_sound = match (expr.op(), hulls) {
            (Op::Negate | Op::Cast | Op::Call(Abs | Sign | Round | Floor | Ceil), [_]) => true,
            (Op::Call(Least | Greatest) | Op::Arithmetic(Add | Subtract | Multiply), [_, _]) => {
                true
            }
            (Op::Call(Sqrt), [value]) => value.first >= 0,
            (Op::Arithmetic(Divide), [_, divisor]) => !divisor.contains(0),
            _ => false,
        };
        // Zero is tried too: abs turns there, and an infinity times it is NaN.
        let corners = |(hull, arg): (&Span, &Expr)| {
            let keys = [hull.first, hull.last, 0].into_iter().filter(|key| hull.contains(*key));
            keys.filter_map(|key| self.value(key, arg.ty())).collect::<Vec<_>>()
        };
        let choices: Vec<_> =
            is_sound.then(|| hulls.iter().zip(expr.args()).map(corners))?.collect();
        let keys = combinations(&choices).into_iter().map(|operands| {
            let result = Some(applied(expr, &operands)).filter(|v| v.scalar_type() == *expr.ty());
            self.key(&result?)
        });
        let keys: Vec<i64> = keys.collect::<Option<_>>()?;
        Some(Domain::of(Span::new(*keys.iter().min()?, *keys.iter().max()?)))
    }
}

/// As if integers had no end.
fn whole_bounds(op: &Op, hulls: &[Span]) -> Option<(i128, i128)> {
    use {Arithmetic::*, Function::*};
    let ends = |hull: &Span| [i128::from(hull.first), hull.last.into()];
    let [a, b] = ends(hulls.first()?);
    let corners = |compute: fn(i128, i128) -> i128| {
        let all = ends(&hulls[1]).map(|other| [compute(a, other), compute(b, other)]).concat();
        all.iter().copied().min().zip(all.iter().copied().max())
    };
    match (op, hulls) {
        (Op::Cast | Op::Call(Round | Floor | Ceil), [_]) => Some((a, b)),
        (Op::Negate, [_]) => Some((-b, -a)),
        (Op::Call(Sign), [_]) => Some((a.signum(), b.signum())),
        (Op::Call(Abs), [_]) => Some((0.clamp(a, b).abs(), a.abs().max(b.abs()))),
        (Op::Call(Least), [_, _]) => corners(i128::min),
        (Op::Call(Greatest), [_, _]) => corners(i128::max),
        (Op::Arithmetic(Add), _) => corners(|a, b| a + b),
        (Op::Arithmetic(Subtract), _) => corners(|a, b| a - b),
        (Op::Arithmetic(Multiply), _) => corners(|a, b| a * b),
        (Op::Arithmetic(Divide), [_, divisor]) if !divisor.contains(0) => corners(|a, b| a / b),
        (Op::Arithmetic(Remainder), [_, divisor]) if !divisor.contains(0) => {
            let most = ends(divisor).map(i128::abs).into_iter().max()? - 1;
            Some((a.clamp(-most, 0), b.clamp(0, most)))
        }
        _ => None,
    }
}

/// Whether it is NULL when an operand is.
pub(super) fn is_strict(op: &Op) -> bool {
    match op {
        Op::Call(function) => !matches!(function, Function::Coalesce | Function::NullIf),
        _ => matches!(
            op,
            Op::Not
                | Op::Negate
                | Op::Cast
                | Op::Arithmetic(_)
                | Op::JsonArithmetic(_)
                | Op::Compare(_)
                | Op::Like { .. }
        ),
    }
}

fn outcomes(can_hold: bool, can_fail: bool, null: bool) -> Domain {
    Domain { null, ..Domain::of(Span::new((!can_fail).into(), can_hold.into())) }
}
