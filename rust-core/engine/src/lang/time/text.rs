//! Dates, durations and time zones as people type and read them.

use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{SpanRelativeTo, Timestamp, Unit};

use super::Span;
use crate::error::{Error, Result};

/// Smaller timestamps (before March 1973) are counters rather than dates, and are shown as numbers.
pub(super) const FIRST_LIKELY_DATE: i64 = 100_000_000_000;

/// The time zone in which a person types and reads times.
#[derive(Debug, Clone)]
pub struct Zone {
    name: String,
    zone: TimeZone,
}

impl Default for Zone {
    fn default() -> Zone {
        Zone { name: "UTC".into(), zone: TimeZone::UTC }
    }
}

impl Zone {
    /// An IANA name, an offset such as `+02:00`, `UTC` or `local`.
    pub fn named(name: &str) -> Result<Zone> {
        let name = name.trim();
        let upper = name.to_ascii_uppercase();
        let offset = upper.trim_start_matches("UTC").trim_start_matches("GMT");
        let zone = match upper.as_str() {
            "UTC" | "GMT" | "Z" => return Ok(Zone::default()),
            "LOCAL" => TimeZone::try_system().ok(),
            _ if offset.starts_with(['+', '-']) => parse_offset(offset),
            _ => TimeZone::get(name).ok(),
        };
        let zone = zone.ok_or_else(|| {
            Error::input(format!("no time zone is named {name}"))
                .help("write a name such as Europe/Berlin, an offset such as +02:00, UTC or local")
        })?;
        Ok(Zone { name: zone.iana_name().unwrap_or(name).to_owned(), zone })
    }

    /// As it is printed beside a time.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Epoch milliseconds of a date, a date and time, or a number. A zone in the text wins.
    pub fn parse(&self, text: &str) -> Result<i64> {
        let text = text.trim();
        if let Ok(millis) = text.parse() {
            return Ok(millis);
        }
        let unreadable = |detail: String| {
            Error::input(format!("'{text}' is not a date or time{detail}")).help(
                "write 2013-08-31 22:00, 2013-08-31T22:00:00+02:00, 2013-08-31, or epoch milliseconds",
            )
        };
        let (iso, zone_name) = normalise(text);
        let pieces = Pieces::parse(&iso).map_err(|_| unreadable(String::new()))?;
        let zone = match (pieces.to_numeric_offset(), pieces.to_time_zone(), zone_name) {
            (Some(offset), ..) => TimeZone::fixed(offset),
            (None, Ok(Some(zone)), _) => zone,
            (None, Err(error), _) => return Err(unreadable(format!(": {error}"))),
            (None, _, Some(name)) => {
                Zone::named(name)
                    .map_err(|_| {
                        unreadable(format!(": {name} is not a time zone, and hours go up to 23"))
                    })?
                    .zone
            }
            (None, _, None) => self.zone.clone(),
        };
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or_default());
        let instant = zone.to_ambiguous_timestamp(civil);
        let instant =
            if pieces.time().is_some() { instant.unambiguous() } else { instant.compatible() };
        instant.map(Timestamp::as_millisecond).map_err(|_| {
            Error::input(format!("the clocks change at '{text}', so it is not one instant"))
                .help("add its offset, as in 2024-10-27 02:30+02:00")
        })
    }

    /// Epoch milliseconds of `now`, `2 hours ago`, `today` or `yesterday 09:00`. `None` for other text.
    pub(crate) fn parse_relative(&self, text: &str, now: i64) -> Option<Result<i64>> {
        let text = text.trim().to_lowercase();
        if let Some(length) = text.strip_suffix("ago") {
            let words = length.trim().split_once(' ');
            let one = words.filter(|(count, _)| ["a", "an"].contains(count));
            let length = one.map_or(length.into(), |(_, unit)| format!("1 {unit}"));
            return Some(parse_duration(&length).map(|length| now.saturating_sub(length)));
        }
        let today = self.zone.to_datetime(Timestamp::from_millisecond(now).ok()?).date();
        let (day, time) = text.split_once(char::is_whitespace).unwrap_or((&text, ""));
        let date = match day {
            "now" if time.is_empty() => return Some(Ok(now)),
            "today" => today,
            "yesterday" => today.yesterday().ok()?,
            _ => return None,
        };
        Some(self.parse(&format!("{date} {}", time.trim().trim_start_matches("at "))))
    }

    /// Without trailing zero seconds, and without the zone.
    pub fn format(&self, millis: i64) -> String {
        let Some(instant) = as_date(millis) else { return millis.to_string() };
        let pattern = match millis.rem_euclid(60_000) {
            0 => "%Y-%m-%d %H:%M",
            rest if rest % 1000 == 0 => "%Y-%m-%d %H:%M:%S",
            _ => "%Y-%m-%d %H:%M:%S%.3f",
        };
        self.zone.to_datetime(instant).strftime(pattern).to_string()
    }

    /// ISO 8601 with milliseconds and the offset, for programs to read.
    pub fn iso(&self, millis: i64) -> Option<String> {
        let instant = Timestamp::from_millisecond(millis).ok()?;
        Some(format!("{:.3}", instant.display_with_offset(self.zone.to_offset(instant))))
    }

    /// As the half-open range that people give, and without the zone.
    pub(crate) fn format_span(&self, span: Span) -> String {
        match (span.from(), span.to()) {
            (Some(from), Some(to)) => format!("{} to {}", self.format(from), self.format(to)),
            (Some(from), None) => format!("from {} on", self.format(from)),
            (None, Some(to)) => format!("from the start to {}", self.format(to)),
            (None, None) => "at any time".into(),
        }
    }

    /// A literal of the predicate language that means the same in every zone.
    pub(crate) fn literal(millis: i64) -> String {
        as_date(millis).map_or(millis.to_string(), |instant| format!("'{instant}'"))
    }
}

fn as_date(millis: i64) -> Option<Timestamp> {
    Timestamp::from_millisecond(millis).ok().filter(|_| millis >= FIRST_LIKELY_DATE)
}

fn parse_offset(offset: &str) -> Option<TimeZone> {
    let (sign, digits) = offset.split_at(1);
    let pad = if digits.split(':').next()?.len() == 1 { "0" } else { "" };
    let dated = format!("2000-01-01T00:00{sign}{pad}{digits}");
    Pieces::parse(&dated).ok()?.to_numeric_offset().map(TimeZone::fixed)
}

/// Brings `2013/8/31 9:05 UTC` to ISO 8601, and splits off a trailing zone.
fn normalise(text: &str) -> (String, Option<&str>) {
    let mut words: Vec<&str> = text.split_whitespace().collect();
    let is_zone = |word: &mut &str| !word.starts_with(|c: char| c.is_ascii_digit());
    let zone = if words.len() > 1 { words.pop_if(is_zone) } else { None };
    let padded = |part: &str, separators: &[char], joint: &str| {
        let pieces: Vec<_> = part.split(separators).map(|piece| format!("{piece:0>2}")).collect();
        pieces.join(joint)
    };
    let iso = match words.as_slice() {
        [date] if date.len() <= 10 => padded(date, &['-', '/'], "-"),
        [date, time] => format!("{}T{}", padded(date, &['-', '/'], "-"), padded(time, &[':'], ":")),
        _ => words.join(" "),
    };
    (iso, zone)
}

/// Milliseconds in `90s`, `1h 30m`, `2 days` or `PT1H`.
pub fn parse_duration(text: &str) -> Result<i64> {
    let span = text.trim().parse::<jiff::Span>().ok();
    let millis = span
        .and_then(|span| span.total((Unit::Millisecond, SpanRelativeTo::days_are_24_hours())).ok());
    millis.filter(|millis| *millis >= 1.0).map(|millis| millis as i64).ok_or_else(|| {
        Error::input(format!("'{text}' is not a length of time"))
            .help("write a positive number and a unit, such as 500ms, 30s, 10m, 1h, 2d or 1w")
    })
}

/// Exactly, as in `1 h 30 min`.
pub fn format_duration(millis: i64) -> String {
    let units = [(86_400_000, "d"), (3_600_000, "h"), (60_000, "min"), (1000, "s"), (1, "ms")];
    let mut rest = millis.unsigned_abs();
    let parts = units.into_iter().filter_map(|(length, unit)| {
        let count = rest / length;
        rest %= length;
        (count > 0 || millis == 0 && length == 1).then(|| format!("{count} {unit}"))
    });
    format!("{}{}", if millis < 0 { "-" } else { "" }, parts.collect::<Vec<_>>().join(" "))
}
