package dev.erebus.internal.runtime;

/**
 * The timestamps and watermarks that a subtask has seen. The engine's {@code Readings} has each.
 */
final class EventTime {
  private final Timekeeping timekeeping;

  long watermark = Long.MIN_VALUE;
  long firstWatermark = Long.MIN_VALUE;
  long newestThen = Long.MIN_VALUE;
  boolean hasInputEnded;
  long newest = Long.MIN_VALUE;

  EventTime(Timekeeping timekeeping) {
    this.timekeeping = timekeeping;
  }

  void saw(long timestamp) {
    if (timestamp > newest && timestamp != Long.MAX_VALUE) {
      newest = timestamp;
    }
  }

  /** A global window stamps its results with the end of time, which is as good as no timestamp. */
  long stamp(long timestamp) {
    if (timekeeping == Timekeeping.ARRIVAL) {
      return System.currentTimeMillis();
    }
    if (timestamp != Long.MIN_VALUE && timestamp != Long.MAX_VALUE) {
      return timestamp;
    }
    boolean hasEventTime =
        timekeeping == Timekeeping.EVENT || newest != Long.MIN_VALUE || watermark != Long.MIN_VALUE;
    return hasEventTime ? Long.MIN_VALUE : System.currentTimeMillis();
  }

  void watermark(long timestamp) {
    if (timestamp != Long.MAX_VALUE) {
      watermark = timestamp;
      if (newestThen == Long.MIN_VALUE && newest != Long.MIN_VALUE) {
        firstWatermark = timestamp;
        newestThen = newest;
      }
    }
  }
}
