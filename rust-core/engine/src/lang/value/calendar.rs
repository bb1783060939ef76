//! Dates and times of day as text, to the nanosecond.

use jiff::civil::{Date, DateTime, Time, date};
use jiff::{SignedDuration, Timestamp};

use super::Exact;
use crate::error::Result;
use crate::lang::time::Zone;
use crate::lang::types::ExactType;

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// A date with no zone, such as `2024-05-06`, and perhaps a time of day after it.
pub(crate) fn date_time(text: &str) -> Option<Exact> {
    let (day, time, ty) = match text.trim().split_once([' ', 'T', 't']) {
        Some((day, time)) => (day, clock(time.trim())?, ExactType::DateTime),
        None => (text.trim(), Time::midnight(), ExactType::Date),
    };
    let [year, month, day] = day.split(['-', '/']).collect::<Vec<_>>()[..] else { return None };
    let year = Some(year).filter(|year| year.len() == 4)?;
    let day = Date::new(number(year)?, number(month)?, number(day)?).ok()?;
    Some(Exact::from_nanos(ty, day.to_datetime(time).duration_since(EPOCH).as_nanos()))
}

/// Such as `9:05` or `12:00:00.5`.
pub(crate) fn time_of_day(text: &str) -> Option<Exact> {
    let time = clock(text.trim()).filter(|_| text.contains(':'))?;
    let since_midnight = time.duration_since(Time::midnight());
    Some(Exact::from_nanos(ExactType::Time, since_midnight.as_nanos()))
}

/// What [`Zone::parse`] reads, with all of the second's fraction.
pub(crate) fn instant(text: &str, zone: &Zone) -> Result<Exact> {
    // This is the one to refuse a text, as it quotes all of it.
    let millis = zone.parse(text)?;
    let Some((start, rest)) = text.split_once(['.', ',']) else {
        return Ok(Exact::new(ExactType::Instant, millis));
    };
    let end = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let second = zone.parse(&format!("{start}{end}"))?;
    let fraction = nanos_in(&rest[..rest.len() - end.len()]).unwrap_or(0);
    let nanos = i128::from(second) * 1_000_000 + i128::from(fraction);
    Ok(Exact::from_nanos(ExactType::Instant, nanos))
}

/// In ISO 8601. `None` for a duration, and for a date that could not be read back.
pub(super) fn format(ty: ExactType, nanos: i128) -> Option<String> {
    let seconds = nanos.div_euclid(NANOS_PER_SECOND).try_into().ok()?;
    let since_epoch = SignedDuration::new(seconds, nanos.rem_euclid(NANOS_PER_SECOND) as i32);
    let civil = EPOCH.checked_add(since_epoch).ok().filter(|civil| civil.year() >= 0)?;
    match ty {
        ExactType::Instant => Timestamp::from_duration(since_epoch).ok().map(|at| at.to_string()),
        ExactType::DateTime => Some(civil.to_string()),
        ExactType::Date => Some(civil.date().to_string()),
        ExactType::Time => Some(civil.time().to_string()),
        ExactType::Decimal | ExactType::BigInteger | ExactType::Duration => None,
    }
}

fn clock(text: &str) -> Option<Time> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    let (hour, minute, second) = match whole.split(':').collect::<Vec<_>>()[..] {
        [hour, minute, second] => (hour, minute, second),
        [hour, minute] if fraction.is_empty() => (hour, minute, "0"),
        [hour] if fraction.is_empty() => (hour, "0", "0"),
        _ => return None,
    };
    Time::new(number(hour)?, number(minute)?, number(second)?, nanos_in(fraction)?).ok()
}

/// Of the digits after a second's point.
fn nanos_in(fraction: &str) -> Option<i32> {
    number(&format!("{fraction:0<9}")).filter(|_| fraction.len() <= 9)
}

fn number<T: std::str::FromStr>(digits: &str) -> Option<T> {
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}
