//! Java's arithmetic on terms.

use super::{Op, Relation, Term, Ty};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    Shift,
}

impl Ty {
    pub(crate) fn is_real(self) -> bool {
        matches!(self, Ty::Float | Ty::Double)
    }
}

impl Term {
    pub(crate) fn int(value: i32) -> Term {
        Term::integer(value.into(), Ty::Int)
    }

    /// It wraps to the type's width.
    pub(crate) fn integer(value: i64, ty: Ty) -> Term {
        Term::new(
            Op::Integer(if ty == Ty::Int { (value as i32).into() } else { value }),
            vec![],
            ty,
        )
    }

    pub(crate) fn real(value: f64, ty: Ty) -> Term {
        let rounded = if ty == Ty::Float { (value as f32).into() } else { value };
        Term::new(Op::Real(rounded.to_bits()), vec![], ty)
    }

    pub(crate) fn as_integer(&self) -> Option<i64> {
        if let Op::Integer(value) = self.op() { Some(*value) } else { None }
    }

    /// Of an integer.
    pub(crate) fn plus(&self, more: i64) -> Term {
        let ty = self.ty();
        match (self.op(), self.args()) {
            (Op::Integer(own), _) => Term::integer(own.wrapping_add(more), ty),
            (Op::Arithmetic(how @ (Arithmetic::Add | Arithmetic::Subtract)), [base, by])
                if by.as_integer().is_some() =>
            {
                let by = by.as_integer().unwrap_or(0);
                base.plus(if *how == Arithmetic::Add {
                    more.wrapping_add(by)
                } else {
                    more.wrapping_sub(by)
                })
            }
            _ if more == 0 => self.clone(),
            _ => {
                let (how, by) = if more < 0 {
                    (Arithmetic::Subtract, more.wrapping_neg())
                } else {
                    (Arithmetic::Add, more)
                };
                Term::new(Op::Arithmetic(how), vec![self.clone(), Term::integer(by, ty)], ty)
            }
        }
    }

    pub(crate) fn arithmetic(how: Arithmetic, a: &Term, b: &Term) -> Term {
        use Arithmetic::*;
        let ty = a.ty();
        let folded = match (how, a.op(), b.op()) {
            (Add, _, Op::Integer(more)) => return a.plus(*more),
            (Subtract, _, Op::Integer(less)) => return a.plus(less.wrapping_neg()),
            (Multiply, Op::Integer(a), Op::Integer(b)) => a.wrapping_mul(*b),
            (Divide, Op::Integer(a), Op::Integer(b)) if *b != 0 => a.wrapping_div(*b),
            (Remainder, Op::Integer(a), Op::Integer(b)) if *b != 0 => a.wrapping_rem(*b),
            (And, Op::Integer(a), Op::Integer(b)) => a & b,
            (Or, Op::Integer(a), Op::Integer(b)) => a | b,
            (Xor, Op::Integer(a), Op::Integer(b)) => a ^ b,
            // This is how booleans are combined with no short circuit.
            (And | Or | Xor, Op::Choice, _) if a.is_finite() && b.is_finite() => {
                return a.in_each_case(&|a| Term::arithmetic(how, a, b));
            }
            (And | Or | Xor, Op::Integer(_), Op::Choice) if b.is_finite() => {
                return Term::arithmetic(how, b, a);
            }
            (And | Or | Xor | Shift, ..) => return Term::unknown("an operation on bits", ty),
            _ => return Term::new(Op::Arithmetic(how), vec![a.clone(), b.clone()], ty),
        };
        Term::integer(folded, ty)
    }

    pub(crate) fn negated(&self) -> Term {
        match self.op() {
            Op::Integer(value) => Term::integer(value.wrapping_neg(), self.ty()),
            Op::Real(bits) => Term::real(-f64::from_bits(*bits), self.ty()),
            _ => self.wrapped(Op::Negate, self.ty()),
        }
    }

    pub(crate) fn cast(&self, to: Ty) -> Term {
        match (self.op(), to) {
            _ if self.ty() == to => self.clone(),
            (Op::Null, _) => Term::null(to),
            (Op::Integer(value), Ty::Int | Ty::Long) => Term::integer(*value, to),
            (Op::Integer(value), Ty::Float) => Term::real((*value as f32).into(), to),
            (Op::Integer(value), Ty::Double) => Term::real(*value as f64, to),
            (Op::Integer(value), Ty::Text) => Term::text(&value.to_string()),
            (Op::Real(bits), Ty::Float | Ty::Double) => Term::real(f64::from_bits(*bits), to),
            (Op::Bound(relation @ (Relation::AtMost | Relation::AtLeast), id), _)
                if self.widens_to(to) =>
            {
                self.args()[0].cast(to).wrapped(Op::Bound(*relation, id.clone()), to)
            }
            _ => self.wrapped(Op::Cast, to),
        }
    }

    pub(super) fn widens_to(&self, to: Ty) -> bool {
        let rank =
            |ty| [Ty::Int, Ty::Long, Ty::Float, Ty::Double].iter().position(|own| *own == ty);
        rank(self.ty()).is_some() && rank(self.ty()) < rank(to)
    }

    /// To a byte, a char or a short, by its descriptor.
    pub(crate) fn narrowed(&self, to: char) -> Term {
        match (self.as_integer(), to) {
            (Some(value), 'B') => Term::int((value as i8).into()),
            (Some(value), 'C') => Term::int((value as u16).into()),
            (Some(value), _) => Term::int((value as i16).into()),
            (None, _) => Term::unknown("a cast to byte, char or short", Ty::Int),
        }
    }
}
