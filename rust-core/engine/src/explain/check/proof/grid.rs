//! The timestamps that windows give, and whether two streams of them can meet in a join.

use crate::lang::time::{Span, Window};
use crate::model::graph::Interval;

/// Past this many, two streams are taken to meet.
const MAX_STAMPS_TRIED: i128 = 20_000;

/// Every `period` milliseconds, from `phase`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Grid {
    period: i128,
    phase: i128,
}

#[derive(Clone, Copy)]
pub(super) enum Meeting {
    Window(Window),
    Interval(Interval),
}

impl Grid {
    pub(super) const ANY: Grid = Grid { period: 1, phase: 0 };

    pub(super) fn of(window: Window) -> Grid {
        let period = window.slide.into();
        let stamp = i128::from(window.offset) + i128::from(window.size) - 1;
        Grid { period, phase: stamp.rem_euclid(period) }
    }

    fn until(self, time: i128) -> i128 {
        time - (time - self.phase).rem_euclid(self.period)
    }

    fn from(self, time: i128) -> i128 {
        self.until(time + self.period - 1)
    }

    /// From its first stamp within `span` to its last.
    pub(super) fn within(self, span: Span) -> Option<Span> {
        let (first, last) = (self.from(span.first.into()), self.until(span.last.into()));
        Span::new(first.try_into().ok()?, last.try_into().ok()?)
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Meeting {
    pub(super) fn is_possible(self, left: Grid, right: Grid) -> bool {
        match self {
            // Right minus left takes just the values on this grid.
            Meeting::Interval(Interval { lower, upper }) => {
                let period = gcd(left.period, right.period);
                Grid { period, phase: right.phase - left.phase }.from(lower.into()) <= upper.into()
            }
            Meeting::Window(window) if left.period < right.period => share(window, right, left),
            Meeting::Window(window) => share(window, left, right),
        }
    }
}

/// Goes through the stamps of `sparse` until the pattern repeats.
fn share(window: Window, sparse: Grid, dense: Grid) -> bool {
    let (ends, size) = (Grid::of(window), i128::from(window.size));
    let others = dense.period / gcd(dense.period, ends.period) * ends.period;
    let stamps = others / gcd(others, sparse.period);
    let meets = |n: i128| {
        let stamp = sparse.phase + n * sparse.period;
        let (first_end, last_end) = (ends.from(stamp), ends.until(stamp + size - 1));
        first_end <= last_end && dense.from(first_end - size + 1) <= last_end
    };
    stamps > MAX_STAMPS_TRIED || (0..stamps).any(meets)
}
