//! Event time: sets of timestamps, windows, and dates as people type them.

mod delay;
mod scale;
mod set;
mod text;
mod window;

pub(crate) use delay::Delay;
pub(crate) use scale::LIKELY_SECONDS;
pub use scale::Scale;
pub use set::Span;
pub(crate) use set::TimeSet;
pub use text::{Zone, format_duration, parse_duration};
pub(crate) use window::Window;

/// Flink's timestamp of a record that has none, and its watermark before the first.
pub const NO_TIME: i64 = i64::MIN;
/// The watermark that ends a bounded stream.
pub(crate) const END_OF_TIME: i64 = i64::MAX;
