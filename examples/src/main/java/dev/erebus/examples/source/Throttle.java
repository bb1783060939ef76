package dev.erebus.examples.source;

import java.util.function.LongSupplier;

/**
 * Holds a mean rate, counted from the first record: a source that was held up catches up. The clock
 * is read only when the records known to be due have run out.
 */
final class Throttle {
  private static final double NANOS_PER_SECOND = 1e9;
  private static final long MIN_PAUSE_NANOS = 1_000_000;

  private final double recordsPerSecond;
  private final LongSupplier nanoClock;
  private long startNanos;
  private long taken;
  private long due;

  Throttle(double recordsPerSecond, LongSupplier nanoClock) {
    this.recordsPerSecond = recordsPerSecond;
    this.nanoClock = nanoClock;
    this.due = recordsPerSecond == FeedSource.UNTHROTTLED ? Long.MAX_VALUE : 0;
  }

  /** Takes the right to emit one record and returns 0, or returns the nanoseconds to wait. */
  long tryTake() {
    if (taken >= due) {
      long now = nanoClock.getAsLong();
      if (taken == 0) {
        startNanos = now;
      }
      long elapsed = now - startNanos;
      due = (long) (elapsed * recordsPerSecond / NANOS_PER_SECOND + 1);
      if (taken >= due) {
        long nextDueAt = (long) (taken * NANOS_PER_SECOND / recordsPerSecond);
        return Math.max(MIN_PAUSE_NANOS, nextDueAt - elapsed);
      }
    }
    taken++;
    return 0;
  }
}
