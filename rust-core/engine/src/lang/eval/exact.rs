//! Comparison, arithmetic and casts where a value is [`Exact`]. `None` is an unknown result.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Signed, Zero};

use super::fuel::STEP;
use crate::lang::expr::{Arithmetic, Comparison, Function};
use crate::lang::types::{ExactType, Type};
use crate::lang::value::{Exact, Value};

/// A quotient that does not end is cut off after at least this many digits, as many as
/// `MathContext.DECIMAL128` has.
const QUOTIENT_DIGITS: u64 = 34;
const NANOS_PER_DAY: i128 = 86_400_000_000_000;

/// The fuel for one operation on it, which may be a multiplication.
pub(super) fn work(exact: &Exact) -> usize {
    const DIGITS_PER_WORD: u64 = 32;
    let digits = if is_workable(exact) { exact.width() } else { exact.significant_digits() };
    STEP + (digits + (digits / DIGITS_PER_WORD).pow(2)) as usize
}

fn is_workable(exact: &Exact) -> bool {
    exact.width() <= Exact::MAX_DIGITS
}

pub(super) fn compare(how: Comparison, a: &Value, b: &Value) -> Option<bool> {
    match (a, b) {
        (Value::String(_), _) => return compare(how.mirrored(), b, a),
        (Value::Exact(own), Value::String(text)) => {
            let is_date = (own.ty.is_zoneless() || own.ty == ExactType::Instant)
                && text.contains(['-', '/', ':']);
            let other = Exact::from_text(own.ty, text).filter(|_| is_date)?;
            return Some(how.holds(&own.number, &other.number));
        }
        _ => a.scalar_type().common(&b.scalar_type())?,
    };
    let (Some(left), Some(right)) = (Exact::of(a), Exact::of(b)) else {
        // One is an infinity or NaN, and stands to every finite number as it does to zero.
        let real = |value: &Value| Exact::of(value).map_or(value.as_double(), |_| Some(0.0));
        return Some(how.holds(real(a)?, real(b)?));
    };
    let holds = how.holds(&left.number, &right.number);
    let is_in_doubt = (left.if_rounded.is_some() || right.if_rounded.is_some())
        && how.holds(left.rounded().as_double(), right.rounded().as_double()) != holds;
    (!is_in_doubt).then_some(holds)
}

/// Computes with each reading of the operands.
fn in_each_reading<const N: usize>(
    ty: ExactType,
    operands: [Exact; N],
    compute: impl Fn(&[Exact; N]) -> Option<BigDecimal>,
) -> Option<Value> {
    let mut result = Exact::new(ty, compute(&operands)?);
    if operands.iter().any(|operand| operand.if_rounded.is_some()) {
        result.if_rounded = Some(compute(&operands.map(|operand| operand.rounded()))?.into());
    }
    Some(result.into())
}

pub(super) fn arithmetic(how: Arithmetic, a: &Value, b: &Value) -> Option<Value> {
    let (a, b) = (Exact::of(a)?, Exact::of(b)?);
    let ty = ExactType::of_arithmetic(how, a.ty, b.ty)?;
    in_each_reading(ty, [a, b], |[a, b]| {
        Some(match how {
            _ if !is_workable(a) || !is_workable(b) => return None,
            Arithmetic::Add => &*a.number + &*b.number,
            Arithmetic::Subtract => &*a.number - &*b.number,
            Arithmetic::Multiply => &*a.number * &*b.number,
            _ if b.number.is_zero() => return None,
            Arithmetic::Divide if ty == ExactType::Decimal => quotient(a, b),
            Arithmetic::Divide => whole_quotient(&a.number, &b.number).into(),
            Arithmetic::Remainder => &*a.number % &*b.number,
        })
    })
}

/// Exact if it ends. Each digit of the divisor puts that off by less than four places.
fn quotient(a: &Exact, b: &Exact) -> BigDecimal {
    let more = (QUOTIENT_DIGITS + 4 * b.significant_digits()) as u32;
    let (dividend, dividend_scale) = a.number.as_bigint_and_scale();
    let (divisor, divisor_scale) = b.number.as_bigint_and_scale();
    let digits = &*dividend * BigInt::from(10).pow(more) / &*divisor;
    BigDecimal::new(digits, dividend_scale - divisor_scale + i64::from(more)).normalized()
}

fn whole_quotient(a: &BigDecimal, b: &BigDecimal) -> BigInt {
    let scale = a.fractional_digit_count().max(b.fractional_digit_count());
    a.with_scale(scale).into_bigint_and_scale().0 / b.with_scale(scale).into_bigint_and_scale().0
}

pub(super) fn negate(exact: &Exact) -> Option<Value> {
    in_each_reading(exact.ty, [exact.clone()], |[exact]| {
        exact.ty.is_number().then(|| -&*exact.number)
    })
}

/// `abs`, `sign`, `floor`, `ceil` or `round`, the last to so many `digits`.
pub(super) fn unary(function: Function, exact: &Exact, digits: i64) -> Option<Value> {
    in_each_reading(exact.ty, [exact.clone()], |[exact]| match function {
        _ if !exact.ty.is_number() => None,
        Function::Abs => Some(exact.number.abs()),
        Function::Sign => Some(exact.number.signum()),
        Function::Floor => rounded(exact, 0, RoundingMode::Floor),
        Function::Ceil => rounded(exact, 0, RoundingMode::Ceiling),
        Function::Round => rounded(exact, digits, RoundingMode::HalfUp),
        _ => None,
    })
}

fn rounded(exact: &Exact, digits: i64, mode: RoundingMode) -> Option<BigDecimal> {
    if digits >= exact.number.fractional_digit_count() {
        return Some(BigDecimal::clone(&exact.number));
    }
    (is_workable(exact) && digits.unsigned_abs() <= Exact::MAX_DIGITS)
        .then(|| exact.number.with_scale_round(digits, mode))
}

/// To a type that is not exact.
pub(super) fn cast_from(exact: &Exact, to: &Type) -> Option<Value> {
    // As `Instant.toEpochMilli`, or else as `longValue` and `Duration.toMillis`.
    let mode = if exact.ty.is_point() { RoundingMode::Floor } else { RoundingMode::Down };
    let whole = || Exact::new(exact.ty, rounded(exact, 0, mode)?).as_integer();
    match to {
        Type::String if exact.ty == ExactType::Decimal => None,
        Type::String if exact.ty.is_zoneless() => exact.date().map(Value::text),
        Type::String => {
            is_workable(exact).then(|| Value::text(exact.number.normalized().to_plain_string()))
        }
        _ if !exact.ty.is_number() => None,
        Type::Int => whole()?.try_into().ok().map(Value::Int),
        Type::Long => whole().map(Value::Long),
        Type::Float => exact.number.to_scientific_notation().parse().ok().map(Value::Float),
        Type::Double => Some(Value::Double(exact.as_double())),
        _ => None,
    }
}

pub(super) fn cast_to(value: &Value, to: ExactType) -> Option<Value> {
    let exact = match value {
        Value::String(text) => Exact::from_text(to, text)?,
        _ => Exact::of(value)?,
    };
    let within_day = |nanos: i128| nanos.rem_euclid(NANOS_PER_DAY);
    Some(Value::Exact(match to {
        _ if exact.ty == ExactType::Time && to != ExactType::Time => return None,
        ExactType::BigInteger => {
            return in_each_reading(to, [exact], |[exact]| rounded(exact, 0, RoundingMode::Down));
        }
        ExactType::Date => {
            let nanos = exact.as_nanos()?;
            Exact::from_nanos(to, nanos.checked_sub(within_day(nanos))?)
        }
        ExactType::Time => Exact::from_nanos(to, within_day(exact.as_nanos()?)),
        _ => Exact { ty: to, ..exact },
    }))
}
