//! Sets of timestamps, and their translation backwards through a window.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Delay;
use super::window::{Window, saturate};

/// Windows with gaps are spelt out up to this many, and held symbolically beyond.
const MAX_LISTED_WINDOWS: i128 = 64;
/// Steps that one search of a symbolic set may take before it answers "perhaps".
const SEARCH_STEPS: u32 = 10_000;
const MAX_SYMBOLIC_DEPTH: usize = 32;

/// Both ends are included. `i64::MIN` and `i64::MAX` stand for open ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    /// Its first timestamp.
    pub first: i64,
    /// Its last, which is included.
    pub last: i64,
}

impl Span {
    /// All time.
    pub const ALL: Span = Span { first: i64::MIN, last: i64::MAX };

    /// Both ends are included. It is `None` if they are reversed.
    pub fn new(first: i64, last: i64) -> Option<Span> {
        (first <= last).then_some(Span { first, last })
    }

    /// The half-open range that people give.
    pub(crate) fn from_to(from: Option<i64>, to: Option<i64>) -> Option<Span> {
        let last = match to {
            Some(to) => to.checked_sub(1)?,
            None => i64::MAX,
        };
        Span::new(from.unwrap_or(i64::MIN), last)
    }

    /// Its first timestamp, unless it has no start.
    pub fn from(self) -> Option<i64> {
        (self.first != i64::MIN).then_some(self.first)
    }

    /// The first timestamp after it, unless it has no end.
    pub fn to(self) -> Option<i64> {
        self.last.checked_add(1)
    }

    pub(crate) fn intersect(self, other: Span) -> Option<Span> {
        Span::new(self.first.max(other.first), self.last.min(other.last))
    }

    pub(crate) fn hull(self, other: Span) -> Span {
        Span { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// Widens `cover` to include it.
    pub(crate) fn add_to(self, cover: &mut Option<Span>) {
        *cover = Some(cover.map_or(self, |cover| cover.hull(self)));
    }

    /// Whether the timestamp is in it.
    pub fn contains(self, time: i64) -> bool {
        self.first <= time && time <= self.last
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TimeSet {
    /// Sorted, and neither overlapping nor adjacent.
    spans: Vec<Span>,
    /// When present, a member must also lie in a window whose stamp is in the inner set.
    windows: Option<Arc<(Window, TimeSet)>>,
}

impl TimeSet {
    pub fn all() -> TimeSet {
        TimeSet::of([Span::ALL])
    }

    pub fn of(spans: impl IntoIterator<Item = Span>) -> TimeSet {
        let mut spans: Vec<Span> = spans.into_iter().collect();
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let touches = next.first <= kept.last.saturating_add(1);
            if touches {
                kept.last = kept.last.max(next.last);
            }
            touches
        });
        TimeSet { spans, windows: None }
    }

    /// Spans that cover the set; exactly so unless it [has gaps](Self::has_symbolic_gaps).
    pub(crate) fn spans(&self) -> &[Span] {
        &self.spans
    }

    pub fn has_symbolic_gaps(&self) -> bool {
        self.windows.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub(crate) fn is_all(&self) -> bool {
        self.spans == [Span::ALL] && self.windows.is_none()
    }

    pub(crate) fn hull(&self) -> Option<Span> {
        Some(self.spans.first()?.hull(*self.spans.last()?))
    }

    pub fn contains(&self, time: i64) -> bool {
        self.overlaps(Span { first: time, last: time })
    }

    pub(crate) fn overlaps(&self, span: Span) -> bool {
        self.first_within(span, &mut { SEARCH_STEPS }).is_some()
    }

    /// Whether every instant of `span` is surely a member.
    pub(crate) fn covers(&self, span: Span) -> bool {
        self.windows.is_none() && self.spans_within(span).next() == Some(span)
    }

    pub(crate) fn spans_within(&self, span: Span) -> impl Iterator<Item = Span> + '_ {
        let start = self.spans.partition_point(|own| own.last < span.first);
        self.spans[start..].iter().map_while(move |own| own.intersect(span))
    }

    /// Of a set with no symbolic gaps.
    pub(crate) fn complement(&self) -> TimeSet {
        let starts = [Some(i64::MIN)].into_iter().chain(self.spans.iter().map(|span| span.to()));
        let ends = self.spans.iter().map(|span| span.first.checked_sub(1)).chain([Some(i64::MAX)]);
        TimeSet::of(starts.zip(ends).filter_map(|(first, last)| Span::new(first?, last?)))
    }

    pub(crate) fn limited_to(&self, span: Span) -> TimeSet {
        TimeSet { spans: self.spans_within(span).collect(), windows: self.windows.clone() }
    }

    /// The timestamps of the tuples that `window` can turn into a result stamped within this set.
    pub(crate) fn before_window(&self, window: Window) -> TimeSet {
        let mut inputs = TimeSet::of(self.spans.iter().filter_map(|s| window.inputs_of(*s)));
        if self.windows.is_none() && !window.has_gaps() {
            return inputs;
        }
        if let Some(listed) = self.listed_windows(window) {
            return listed;
        }
        if self.symbolic_depth() < MAX_SYMBOLIC_DEPTH {
            inputs.windows = Some(Arc::new((window, self.clone())));
        }
        match inputs.hull() {
            Some(hull) if inputs.overlaps(hull) => inputs,
            _ => TimeSet::of([]),
        }
    }

    /// The same for an operator with no windows. Symbolic gaps are filled.
    pub(crate) fn before_delay(&self, delay: Delay) -> TimeSet {
        TimeSet::of(self.spans.iter().filter_map(|span| delay.inputs_of(*span)))
    }

    fn listed_windows(&self, window: Window) -> Option<TimeSet> {
        let mut listed = Vec::new();
        let mut looked_at = 0;
        for span in &self.spans {
            let first = window.stamp_from(span.first.into());
            let count =
                (window.stamp_until(span.last.into()) - first) / i128::from(window.slide) + 1;
            looked_at += count;
            if looked_at > MAX_LISTED_WINDOWS {
                return None;
            }
            let stamps = (0..count).map(|n| first + n * i128::from(window.slide));
            listed.extend(stamps.filter(|stamp| self.contains(saturate(*stamp))).map(|stamp| {
                Span { first: saturate(window.start_of(stamp)), last: saturate(stamp) }
            }));
        }
        Some(TimeSet::of(listed))
    }

    fn symbolic_depth(&self) -> usize {
        self.windows.as_ref().map_or(0, |inner| 1 + inner.1.symbolic_depth())
    }

    /// The first member within `span`. Out of steps, it returns an instant no later than that.
    fn first_within(&self, span: Span, steps: &mut u32) -> Option<i64> {
        self.spans_within(span).find_map(|part| match self.windows.as_deref() {
            None => Some(part.first),
            Some((window, stamps)) => first_in_a_window(*window, stamps, part, steps),
        })
    }
}

/// Alternates between the window's next stamp and the set's next member until the two agree.
fn first_in_a_window(window: Window, stamps: &TimeSet, span: Span, steps: &mut u32) -> Option<i64> {
    let last_stamp = window.last_stamp_holding(span.last);
    let mut stamp = window.stamp_from(span.first.into());
    loop {
        let start = saturate(window.start_of(stamp));
        if start > span.last || stamp > i64::MAX.into() {
            return None;
        }
        if *steps == 0 {
            return Some(start.max(span.first));
        }
        *steps -= 1;
        let member = stamps.first_within(Span::new(saturate(stamp), last_stamp)?, steps)?;
        if i128::from(member) == stamp {
            return Some(start.max(span.first));
        }
        stamp = window.stamp_from(member.into());
    }
}
