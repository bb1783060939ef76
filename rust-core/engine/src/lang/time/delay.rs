//! Operators that tie a result's timestamp to its inputs' by bounds rather than by windows.

use serde::{Deserialize, Serialize};

use super::Span;

/// Bounds on a result's timestamp minus that of a tuple that went into it. Either may be open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delay {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<i64>,
}

impl Delay {
    /// Of a tuple whose partners lie from `lower` to `upper` after it. A pair has the later time.
    pub(crate) fn of_pairs(lower: i64, upper: i64) -> Delay {
        Delay { min: Some(lower.max(0)), max: Some(upper.max(0)) }
    }

    pub(crate) fn is_unbounded(self) -> bool {
        self == Delay::default()
    }

    /// An open end stays open.
    pub(super) fn inputs_of(self, results: Span) -> Option<Span> {
        let first = results.from().zip(self.max).map(|(first, max)| first.saturating_sub(max));
        let last = self.min.filter(|_| results.last != i64::MAX);
        Span::new(
            first.unwrap_or(i64::MIN),
            last.map_or(i64::MAX, |min| results.last.saturating_sub(min)),
        )
    }
}
