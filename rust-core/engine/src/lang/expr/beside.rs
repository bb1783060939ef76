//! What a literal means depends on what it stands beside: `0.1` may be a float or an exact decimal,
//! and `'2024-05-06 12:00'` an instant or a date-time with no zone.

use super::lower::{Lowered, Lowering, Purpose};
use super::{Arithmetic, Expr, Function, Op};
use crate::error::{Error, Result};
use crate::lang::time::Zone;
use crate::lang::types::{ExactType, TextClass, Type};
use crate::lang::value::{Exact, Value, calendar};

const DECIMAL: Type = Type::Exact(ExactType::Decimal);
const INSTANT: Type = Type::Exact(ExactType::Instant);
const DATE_TIME: Type = Type::Exact(ExactType::DateTime);

impl Lowering<'_> {
    /// The operand as it is meant next to `other`.
    pub(super) fn beside(&self, operand: &Lowered, other: &Expr) -> Result<Expr> {
        self.meant(operand, other).map_err(|error| self.source.point(error, operand.span))
    }

    /// Both operands of a comparison.
    pub(super) fn compared(&self, a: &Lowered, b: &Lowered) -> Result<(Expr, Expr)> {
        let (left, right) = (self.beside(a, &b.expr)?, self.beside(b, &a.expr)?);
        let aligned = |own: &Expr, other: &Expr| match other.ty().is_number() {
            true if *other.ty() != DATE_TIME => self.as_instant(own),
            _ => Ok(own.clone()),
        };
        let both = aligned(&left, &right).and_then(|new| Ok((new, aligned(&right, &left)?)));
        both.map_err(|error| self.source.point(error, a.span.union(&b.span)))
    }

    /// Reads each of these values, which are to have one type, beside the one that is most telling.
    pub(super) fn alike<'v>(&self, values: impl Iterator<Item = &'v mut Lowered>) -> Result<()> {
        let mut values: Vec<_> = values.collect();
        let is_telling = |expr: &&Expr| {
            matches!(expr.ty(), Type::Float | Type::Exact(_)) && expr.as_literal().is_none()
        };
        if let Some(telling) = values.iter().map(|value| &value.expr).find(is_telling).cloned() {
            for value in &mut values {
                value.expr = self.beside(value, &telling)?;
            }
        }
        Ok(())
    }

    fn meant(&self, operand: &Lowered, other: &Expr) -> Result<Expr> {
        let is_dated = matches!(other.ty(), Type::Exact(ty) if ty.is_point());
        if (*other.op() == Op::Rowtime || is_dated) && is_unquoted_date(&operand.expr) {
            return Err(Error::input("this is a subtraction, not a date")
                .help("put a date in quotes, as in '2013-08-31'"));
        }
        let is_question = self.purpose != Purpose::Mapping;
        let literal = |value: Value| Ok(Expr::literal(value));
        match (operand.expr.as_literal(), other.ty()) {
            (Some(Value::String(text)), Type::Exact(ty)) if ty.is_zoneless() => {
                literal(zoneless(*ty, text)?.into())
            }
            (Some(Value::String(text)), ty) if is_instant(text, other, ty) => {
                instant(text, self.zone)
            }
            (Some(Value::Double(v)), Type::Float) if is_question && (*v as f32).is_finite() => {
                literal(Value::Float(*v as f32))
            }
            (Some(Value::Exact(exact)), ty @ (Type::Float | Type::Double))
                if exact.ty == ExactType::Decimal && exact.as_double().is_finite() =>
            {
                let (nearest, float) = (exact.as_double(), exact.as_double() as f32);
                let is_float = *ty == Type::Float && float.is_finite();
                literal(if is_float { Value::Float(float) } else { Value::Double(nearest) })
            }
            (Some(Value::Exact(exact)), Type::Dynamic) if exact.ty == ExactType::Decimal => {
                literal(exact.clone().perhaps_rounded().into())
            }
            (Some(Value::String(text)), _) if self.class_of(other) == Some(&TextClass::Uuid) => {
                literal(Value::text(text.to_ascii_lowercase()))
            }
            (None, Type::Exact(_) | Type::Dynamic) if is_question => {
                Ok(made_exact(&operand.expr).unwrap_or_else(|| operand.expr.clone()))
            }
            _ => match (&operand.date, other.ty()) {
                (Some(text), Type::Exact(ty)) if ty.is_zoneless() => {
                    literal(zoneless(*ty, text)?.into())
                }
                _ => Ok(operand.expr.clone()),
            },
        }
    }

    /// A date-time with no zone is an instant only in some zone, and a job has no data on any but
    /// UTC. Anything else is left as it is.
    pub(super) fn as_instant(&self, expr: &Expr) -> Result<Expr> {
        if *expr.ty() != DATE_TIME {
            Ok(expr.clone())
        } else if self.zone.name() == Zone::default().name() {
            expr.clone().cast(&INSTANT)
        } else {
            Err(Error::input(format!(
                "{expr} has no time zone, so it is not an instant or a number"
            ))
            .help(format!(
                "compare it with a quoted date, or take it as UTC with CAST({expr} AS INSTANT)"
            )))
        }
    }
}

/// Whether a quoted text beside `other`, which is of type `ty`, is a date.
fn is_instant(text: &str, other: &Expr, ty: &Type) -> bool {
    let holds_millis = matches!(ty, Type::Long | Type::Exact(_)) && *ty != DECIMAL;
    let is_dated = |part: &Expr| *part.op() == Op::Rowtime || *part.ty() == INSTANT;
    holds_millis && (other.any(is_dated) || text.get(4..5) == Some("-"))
}

/// A long, unless it has a part of a millisecond.
pub(super) fn instant(text: &str, zone: &Zone) -> Result<Expr> {
    let exact = calendar::instant(text, zone)?;
    Ok(Expr::literal(exact.as_integer().map_or(exact.into(), Value::Long)))
}

fn zoneless(ty: ExactType, text: &str) -> Result<Exact> {
    Exact::from_text(ty, text).ok_or_else(|| match ty {
        ExactType::Time => {
            Error::input(format!("'{text}' is not a time of day")).help("write 22:00 or 22:00:00.5")
        }
        _ => Error::input(format!("'{text}' is not a date or time with no zone"))
            .help("this field has no time zone, so write 2013-08-31 22:00 or 2013-08-31"),
    })
}

/// `quantity * 19.99` without rounding, if it is a double only by its literals.
fn made_exact(expr: &Expr) -> Option<Expr> {
    let args = || expr.args().iter().map(made_exact).collect::<Option<Vec<_>>>();
    match expr.op() {
        _ if *expr.ty() != Type::Double => (*expr.ty() != Type::Float).then(|| expr.clone()),
        Op::Literal(_) => expr.clone().cast(&DECIMAL).ok(),
        Op::Arithmetic(how) => {
            let [a, b] = args()?.try_into().ok()?;
            Expr::arithmetic(*how, a, b).ok()
        }
        Op::Negate => args()?.pop()?.negate().ok(),
        Op::Case => Expr::case(args()?).ok(),
        Op::Call(
            Function::Sqrt | Function::Exp | Function::Ln | Function::Log10 | Function::Power,
        ) => None,
        Op::Call(function) => Expr::call(*function, args()?).ok(),
        _ => None,
    }
}

fn is_unquoted_date(expr: &Expr) -> bool {
    let is_difference = |expr: &Expr| *expr.op() == Op::Arithmetic(Arithmetic::Subtract);
    let within = |expr: &Expr, low, high| matches!(expr.as_literal(), Some(Value::Int(v)) if (low..=high).contains(v));
    matches!(expr.args(), [year_month, day] if is_difference(expr) && is_difference(year_month)
        && within(&year_month.args()[0], 1900, 2999) && within(&year_month.args()[1], 1, 12) && within(day, 1, 31))
}
