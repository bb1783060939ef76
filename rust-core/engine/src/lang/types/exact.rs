//! The types of big numbers, dates and times, and what they make together.

use crate::lang::expr::Arithmetic;

/// The types whose values are numbers of any size and precision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ExactType {
    /// An integer of any size.
    BigInteger,
    /// A decimal number with all its digits.
    Decimal,
    /// Milliseconds.
    Duration,
    /// Milliseconds since 1970 began in UTC.
    Instant,
    /// What a calendar and a clock show, in no zone, as milliseconds since they showed 1970.
    DateTime,
    /// The same, of a day's start.
    Date,
    /// Milliseconds since midnight.
    Time,
}

impl ExactType {
    /// As the graph file spells it.
    pub fn name(self) -> &'static str {
        match self {
            ExactType::BigInteger => "biginteger",
            ExactType::Decimal => "decimal",
            ExactType::Duration => "duration",
            ExactType::Instant => "instant",
            ExactType::DateTime => "datetime",
            ExactType::Date => "date",
            ExactType::Time => "time",
        }
    }

    pub(crate) fn named(name: &str) -> Option<ExactType> {
        use ExactType::*;
        let all = [BigInteger, Decimal, Duration, Instant, DateTime, Date, Time];
        all.into_iter().find(|ty| ty.name().eq_ignore_ascii_case(name))
    }

    /// Whether it counts milliseconds, and is recorded to the nanosecond.
    pub(crate) fn is_time(self) -> bool {
        !matches!(self, ExactType::BigInteger | ExactType::Decimal)
    }

    pub(crate) fn is_zoneless(self) -> bool {
        matches!(self, ExactType::DateTime | ExactType::Date | ExactType::Time)
    }

    /// Whether it is a place on the calendar.
    pub(crate) fn is_point(self) -> bool {
        matches!(self, ExactType::Instant | ExactType::DateTime | ExactType::Date)
    }

    /// Whether it takes part in arithmetic. The others pass for text.
    pub(crate) fn is_number(self) -> bool {
        !matches!(self, ExactType::Date | ExactType::Time)
    }

    pub(super) fn common(self, other: ExactType) -> Option<ExactType> {
        use ExactType::*;
        match (self, other) {
            _ if self == other => Some(self),
            (DateTime, Date) | (Date, DateTime) => Some(DateTime),
            _ if self.is_zoneless() || other.is_zoneless() => None,
            _ => [Instant, Duration, Decimal].into_iter().find(|ty| [self, other].contains(ty)),
        }
    }

    /// The type of `a how b`. Times divide as the longs that Java has for their milliseconds.
    pub(crate) fn of_arithmetic(how: Arithmetic, a: ExactType, b: ExactType) -> Option<ExactType> {
        use ExactType::*;
        let has_decimal = a == Decimal || b == Decimal;
        Some(match (how, a.is_point(), b.is_point()) {
            _ if !a.is_number() || !b.is_number() => return None,
            (_, true, true) if a != b => return None,
            (Arithmetic::Add | Arithmetic::Subtract, true, false) => a,
            (Arithmetic::Add, false, true) => b,
            (Arithmetic::Divide, ..) if has_decimal => Decimal,
            (Arithmetic::Divide, ..) => BigInteger,
            _ if a.is_time() || b.is_time() => Duration,
            _ if has_decimal => Decimal,
            _ => BigInteger,
        })
    }
}
