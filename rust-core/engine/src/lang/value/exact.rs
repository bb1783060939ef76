//! The values that are held with all their digits: Java's big numbers, and its dates and times.

use std::sync::Arc;

use bigdecimal::{BigDecimal, ToPrimitive};
use serde_json::{Value as Json, json};

use super::{Value, calendar};
use crate::lang::time::Zone;
use crate::lang::types::ExactType;

/// A number of any size. A time is its number of milliseconds, with the nanoseconds as a fraction.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exact {
    pub(crate) ty: ExactType,
    pub(crate) number: Arc<BigDecimal>,
    /// What it is instead if the job has a double where JSON text has more digits than one holds.
    pub(crate) if_rounded: Option<Arc<BigDecimal>>,
}

impl Exact {
    /// Arithmetic that needs more digits than this is not done, as `1e999999999 + 1` would.
    pub(crate) const MAX_DIGITS: u64 = 100_000;
    /// The digits of a millisecond's fraction that count nanoseconds.
    pub const NANO_DIGITS: i8 = 6;

    pub(crate) fn new(ty: ExactType, number: impl Into<BigDecimal>) -> Exact {
        Exact { ty, number: Arc::new(number.into()), if_rounded: None }
    }

    pub(crate) fn from_nanos(ty: ExactType, nanos: i128) -> Exact {
        match nanos % 1_000_000 {
            0 => Exact::new(ty, nanos / 1_000_000),
            _ => Exact::new(
                ty,
                BigDecimal::new(nanos.into(), Exact::NANO_DIGITS.into()).normalized(),
            ),
        }
    }

    /// Reads a number as Java writes one.
    pub(crate) fn from_digits(ty: ExactType, text: &str) -> Option<Exact> {
        let is_numeral = text.len() as u64 <= Exact::MAX_DIGITS
            && text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
        let number: BigDecimal = is_numeral.then(|| text.parse().ok())??;
        i32::try_from(number.fractional_digit_count()).ok().map(|_| Exact::new(ty, number))
    }

    /// Reads a value of `ty` as it is shown. An instant must name its zone.
    pub(crate) fn from_text(ty: ExactType, text: &str) -> Option<Exact> {
        let text = text.trim();
        match ty {
            ExactType::Time => calendar::time_of_day(text),
            ExactType::Date | ExactType::DateTime => calendar::date_time(text),
            ExactType::Instant if calendar::date_time(text).is_some() => None,
            ExactType::Instant => Exact::from_digits(ty, text)
                .or_else(|| calendar::instant(text, &Zone::default()).ok()),
            ExactType::BigInteger => Exact::from_digits(ty, text).filter(Exact::is_whole),
            ExactType::Decimal | ExactType::Duration => Exact::from_digits(ty, text),
        }
    }

    /// Any finite number. A float or a double is the decimal that it prints as, as with
    /// `BigDecimal.valueOf`.
    pub(crate) fn of(value: &Value) -> Option<Exact> {
        match value {
            Value::Exact(exact) => Some(exact.clone()),
            Value::Float(v) => Exact::from_digits(ExactType::Decimal, &format!("{v:?}")),
            Value::Double(v) => Exact::from_digits(ExactType::Decimal, &format!("{v:?}")),
            _ => value.as_integer().map(|whole| Exact::new(ExactType::BigInteger, whole)),
        }
    }

    /// As a number of JSON text, which the job may have read as the nearest double.
    pub(crate) fn perhaps_rounded(self) -> Exact {
        let nearest = Exact::of(&Value::Double(self.as_double()));
        Exact { if_rounded: nearest.map(|nearest| nearest.number), ..self }
    }

    /// Its other reading, or its only one.
    pub(crate) fn rounded(&self) -> Exact {
        let number = self.if_rounded.as_ref().unwrap_or(&self.number).clone();
        Exact { ty: self.ty, number, if_rounded: None }
    }

    /// About how many digits it has when written with no exponent.
    pub(crate) fn width(&self) -> u64 {
        self.significant_digits() + self.number.fractional_digit_count().unsigned_abs()
    }

    /// An estimate, since counting them takes a long division.
    pub(crate) fn significant_digits(&self) -> u64 {
        self.number.as_bigint_and_scale().0.bits() / 3 + 1
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.number.normalized().fractional_digit_count() <= 0
    }

    pub(crate) fn as_integer(&self) -> Option<i64> {
        scaled(&self.number, 0)?.try_into().ok()
    }

    /// Of a time, unless it has a part of a nanosecond.
    pub fn as_nanos(&self) -> Option<i128> {
        scaled(&self.number, Exact::NANO_DIGITS.into())
    }

    /// The nearest.
    pub(crate) fn as_double(&self) -> f64 {
        self.number.to_scientific_notation().parse().unwrap_or(f64::NAN)
    }

    /// Whether a double prints as this very number.
    pub(crate) fn fits_a_double(&self) -> bool {
        Exact::of(&Value::Double(self.as_double())).is_some_and(|read| read.number == self.number)
    }

    /// The number, with an exponent only where it would otherwise be mostly zeros.
    pub(crate) fn digits(&self) -> String {
        const MOST_ZEROS: u64 = 24;
        match self.width() <= 2 * self.significant_digits() + MOST_ZEROS {
            true => self.number.to_plain_string(),
            false => self.number.to_scientific_notation(),
        }
    }

    /// As a date or a time of day, if it is one that has a year of four digits.
    pub(crate) fn date(&self) -> Option<String> {
        self.ty.is_time().then(|| calendar::format(self.ty, self.as_nanos()?))?
    }

    /// A number if a long or a double holds it, and otherwise a string. What has no zone
    /// is written as a date.
    pub(super) fn to_json(&self) -> Json {
        let date = self.ty.is_zoneless().then(|| self.date()).flatten();
        let integer = self.as_integer().filter(|_| self.number.fractional_digit_count() <= 0);
        match (date, integer) {
            (Some(date), _) => json!(date),
            (None, Some(integer)) => json!(integer),
            (None, None) if self.fits_a_double() => json!(self.as_double()),
            (None, None) => json!(self.digits()),
        }
    }
}

impl From<Exact> for Value {
    fn from(exact: Exact) -> Value {
        Value::Exact(exact)
    }
}

/// The number times ten to the `power`, if that is whole and fits.
fn scaled(number: &BigDecimal, power: i64) -> Option<i128> {
    let (digits, scale) = number.normalized().into_bigint_and_scale();
    digits.to_i128()?.checked_mul(10_i128.checked_pow((power - scale).try_into().ok()?)?)
}
