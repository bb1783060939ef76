//! Tells the few timestamps that lie far ahead of a stream from the stream itself.

use crate::lang::time::Span;

const LEAST_LEAP_MILLIS: i64 = 60_000;
/// A timestamp this far ahead of the wall clock is an outlier, unless most are.
const FAR_AHEAD_MILLIS: i64 = 86_400_000;
/// One length dwarfs another if it is this many times as long.
pub(super) const FAR: i64 = 10;

/// The newest timestamp of a histogram that is no outlier. `counts` are in order.
pub(super) fn newest_among(
    counts: &[(Span, u64)],
    least_leap: i64,
    wall_clock: i64,
) -> Option<i64> {
    let total = |part: &[(Span, u64)]| part.iter().map(|(_, count)| count).sum::<u64>();
    let horizon = wall_clock.saturating_add(FAR_AHEAD_MILLIS);
    let (near, far) = counts.split_at(counts.partition_point(|(span, _)| span.first <= horizon));
    let plausible = if total(near) >= total(far) { near } else { counts };
    // Where outliers follow, the start of a bucket is all that its tuples surely reached.
    match usual_newest(plausible, least_leap) {
        Some(bucket) => Some(bucket.first),
        None if plausible.len() < counts.len() => plausible.last().map(|(bucket, _)| bucket.first),
        None => counts.iter().map(|(bucket, _)| bucket.last).max(),
    }
}

/// The last bucket of a histogram before its outliers, if it has any. `counts` are in order.
///
/// Outliers lie past a leap of at least `least_leap`, which dwarfs the usual gaps. Unless very few
/// tuples lie past it, it dwarfs the span of the usual ones as well.
pub(super) fn usual_newest(counts: &[(Span, u64)], least_leap: i64) -> Option<Span> {
    let total: u64 = counts.iter().map(|(_, count)| count).sum();
    let (mut beyond, mut usual_start, mut usual_gap) = (total, None, 0);
    for ((usual, count), (next, _)) in counts.iter().zip(counts.iter().skip(1)) {
        beyond -= count;
        // The oldest quarter may hold strays of its own, such as a timestamp of 0.
        if total - beyond <= total.div_ceil(4) {
            continue;
        }
        let span = usual.last.saturating_sub(*usual_start.get_or_insert(usual.first));
        let gap = next.first.saturating_sub(usual.last);
        let dwarfs = |length: i64| gap / FAR >= length;
        let is_leap = gap >= LEAST_LEAP_MILLIS.max(least_leap) && dwarfs(usual_gap);
        let is_rare = beyond <= total / 100 || beyond <= total / 3 && dwarfs(span);
        if is_leap && is_rare {
            return Some(*usual);
        }
        usual_gap = usual_gap.max(gap);
    }
    None
}
