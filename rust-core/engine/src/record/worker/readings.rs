//! What the adapter has seen of a subtask's time, and the ranges that follow from it.

use serde::Deserialize;

use super::probe::cover;
use super::{Handle, Worker};
use crate::error::Result;
use crate::lang::time::{END_OF_TIME, NO_TIME, Span};
use crate::record::channel::Progress;

/// The timestamps and watermarks that a subtask has seen.
#[derive(Debug, Clone, Copy, Default)]
pub struct Readings {
    /// The last watermark short of the final one. That comes before the input ends, and operators
    /// upstream may still give tuples then.
    pub watermark: Option<i64>,
    /// Whether the input has ended. The final watermark need not have come: an idle input keeps it.
    pub has_input_ended: bool,
    /// The largest timestamp.
    pub newest: Option<i64>,
    /// The first watermark that followed a tuple. A generator that has seen none may emit anything.
    pub first_watermark: Option<i64>,
    /// The largest timestamp when that watermark came.
    pub newest_then: Option<i64>,
    /// The last checkpoint begun.
    pub epoch: u64,
    /// The last checkpoint completed.
    pub settled: u64,
}

impl From<Readings> for Progress {
    fn from(seen: Readings) -> Progress {
        Progress {
            watermark: if seen.has_input_ended { Some(END_OF_TIME) } else { seen.watermark },
            began_at: seen.first_watermark.max(seen.newest_then),
            newest: seen.newest,
            epoch: seen.epoch,
            settled: seen.settled,
            clock: None,
        }
    }
}

/// Why some tuples were not recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gap {
    /// There was no memory for them, or recording has failed.
    Unrecorded,
    /// They went by while recording was paused.
    Paused,
    /// A window join has no record of the tuples for which this window is the last.
    ForgottenWindow,
}

impl Worker {
    /// Says that tuples with timestamps from `first` to `last` were not recorded, or those of the
    /// window with these bounds. A tuple with no timestamp could be at any time.
    pub fn note_gap(&self, handle: Handle, gap: Gap, first: i64, last: i64) -> Result<()> {
        self.with_probe(handle, |probe| {
            let window = self.graph.operator_at(probe.state.id.input).window;
            let last = match window.filter(|_| gap == Gap::ForgottenWindow) {
                // The later tuples of a sliding window are in the next one too.
                Some(window) => last.min(first.saturating_add(window.slide - 1)),
                None => last,
            };
            let span = Span::new(first, last).filter(|_| first != NO_TIME).unwrap_or(Span::ALL);
            let state = &mut probe.state;
            cover(if gap == Gap::Paused { &mut state.skipped } else { &mut state.lost }, span);
            probe.awaited.forget();
            Ok(())
        })
    }
}
