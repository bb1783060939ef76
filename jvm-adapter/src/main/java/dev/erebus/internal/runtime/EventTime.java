package dev.erebus.internal.runtime;

/** How far one subtask has come in event time. The engine's {@code Progress} names each figure. */
final class EventTime {
  private final Timekeeping timekeeping;

  long watermark = Long.MIN_VALUE;
  long beganAt = Long.MIN_VALUE;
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
    if (timestamp == Long.MAX_VALUE) {
      // Held back until the input has ended, as operators upstream may still emit when it does.
      return;
    }
    watermark = timestamp;
    // A generator that has seen no tuple yet may emit any watermark, so the first proves nothing.
    if (beganAt == Long.MIN_VALUE && newest != Long.MIN_VALUE) {
      beganAt = Math.max(newest, timestamp);
    }
  }

  /** The final watermark need not have come: an idle input does not pass it on. */
  void endInput() {
    watermark = Long.MAX_VALUE;
  }
}
