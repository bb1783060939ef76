//! What a bare number means as a bound of a range: milliseconds, epoch seconds or a year.

use std::ops::{Range, RangeInclusive};

use super::text::FIRST_LIKELY_DATE;
use super::{Span, Zone};
use crate::error::{Error, Result};

/// As seconds, 1979 to 2128; as milliseconds, the first weeks of 1970.
pub(crate) const LIKELY_SECONDS: Range<i64> = 300_000_000..5_000_000_000;
const LIKELY_YEARS: RangeInclusive<i64> = 1970..=2200;
/// Dates with no separators, such as 20130831.
const LIKELY_DAYS: RangeInclusive<i64> = 19_700_101..=22_001_231;

/// What a job's timestamps are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// Epoch milliseconds.
    Dates,
    /// Numbers too small to be dates, as in a test that counts from 0.
    Counters,
    /// The job has seen none, or there is no job.
    Unknown,
}

impl Scale {
    /// By the majority of timestamps, which are given as buckets with their counts.
    pub(crate) fn of(counts: impl Iterator<Item = (Span, u64)>) -> Scale {
        let (mut dates, mut counters) = (0, 0);
        for (span, count) in counts {
            if span.last >= FIRST_LIKELY_DATE {
                dates += count;
            } else {
                counters += count;
            }
        }
        match (dates, counters) {
            (0, 0) => Scale::Unknown,
            _ if dates >= counters => Scale::Dates,
            _ => Scale::Counters,
        }
    }

    /// Where the job does not tell, one bound may tell for the other.
    pub(crate) fn given<'a>(self, bounds: impl Iterator<Item = &'a str>) -> Scale {
        if self != Scale::Unknown {
            return self;
        }
        let told = bounds.map(|text| match text.trim().parse::<i64>() {
            Ok(number) if LIKELY_SECONDS.contains(&number) => Scale::Dates,
            Ok(number) if LIKELY_YEARS.contains(&number) => Scale::Unknown,
            Ok(number) if number < FIRST_LIKELY_DATE => Scale::Counters,
            Err(_) if millis_by_unit(text).is_some() => Scale::Unknown,
            _ => Scale::Dates,
        });
        let told: Vec<Scale> = told.collect();
        let known = [Scale::Dates, Scale::Counters].into_iter().find(|scale| told.contains(scale));
        known.unwrap_or(Scale::Unknown)
    }

    /// Epoch milliseconds of a bound.
    pub(crate) fn read(self, text: &str, zone: &Zone) -> Result<i64> {
        let Ok(number) = text.trim().parse::<i64>() else {
            return millis_by_unit(text).map_or_else(|| zone.parse(text), Ok);
        };
        let doubtful = |what: &str, date: String| {
            Error::input(format!("{number} could be {what} or epoch milliseconds"))
                .help(format!("write {date} or {number}ms"))
        };
        match self {
            Scale::Counters => Ok(number),
            _ if LIKELY_SECONDS.contains(&number) => Ok(number * 1000),
            Scale::Dates if LIKELY_YEARS.contains(&number) => {
                zone.parse(&format!("{number}-01-01"))
            }
            _ if LIKELY_YEARS.contains(&number) => {
                Err(doubtful("a year", format!("{number}-01-01")))
            }
            _ if LIKELY_DAYS.contains(&number) => {
                let (year, month, day) = (number / 10_000, number / 100 % 100, number % 100);
                Err(doubtful("a date", format!("{year}-{month:02}-{day:02}")))
            }
            _ => Ok(number),
        }
    }
}

/// Of a number that names its unit, as `2000ms` does.
fn millis_by_unit(text: &str) -> Option<i64> {
    text.trim().strip_suffix("ms")?.trim_end().parse().ok()
}
