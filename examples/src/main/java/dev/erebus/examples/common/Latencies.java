package dev.erebus.examples.common;

import java.util.Arrays;
import java.util.Locale;

/** How long after the source completed each result it reached the sink. */
final class Latencies {
  private static final double WARM_UP_SHARE = 0.4;
  private static final double NANOS_PER_MILLI = 1e6;

  /** How many marks the source may be ahead of a result that is still measured. */
  private static final int MARKS = 1 << 18;

  private final long[] markedTimes = new long[MARKS];
  private final long[] markedAtNanos = new long[MARKS];
  private long marks;
  private long startNanos;
  private long endNanos;

  private float[] arrivalMillis = new float[1024];
  private float[] latencyMillis = new float[1024];
  private int results;

  /** The source is emitting what completes the results stamped up to this event time. */
  synchronized void completed(long eventTime, long nanos) {
    if (marks == 0) {
      startNanos = nanos;
    } else if (eventTime <= markedTimes[slot(marks - 1)]) {
      return; // A replay after a failover.
    }
    endNanos = nanos;
    markedTimes[slot(marks)] = eventTime;
    markedAtNanos[slot(marks)] = nanos;
    marks++;
  }

  /** Leaves out a result that only the end of the input completed. */
  synchronized void arrived(long eventTime, long nanos) {
    long mark = firstMarkFrom(eventTime);
    if (mark == marks || (marks > MARKS && mark == marks - MARKS)) {
      return;
    }
    if (results == arrivalMillis.length) {
      arrivalMillis = Arrays.copyOf(arrivalMillis, 2 * results);
      latencyMillis = Arrays.copyOf(latencyMillis, 2 * results);
    }
    arrivalMillis[results] = (float) ((nanos - startNanos) / NANOS_PER_MILLI);
    latencyMillis[results] = (float) ((nanos - markedAtNanos[slot(mark)]) / NANOS_PER_MILLI);
    results++;
  }

  /** Searches back from the newest mark, as the one sought is seldom far from it. */
  private long firstMarkFrom(long eventTime) {
    long oldest = Math.max(0, marks - MARKS);
    long found = marks;
    long stride = 1;
    while (stride > 0) {
      if (found - stride >= oldest && markedTimes[slot(found - stride)] >= eventTime) {
        found -= stride;
        stride *= 2;
      } else {
        stride /= 2;
      }
    }
    return found;
  }

  private static int slot(long mark) {
    return (int) (mark & (MARKS - 1));
  }

  synchronized String toJson() {
    double warmUpMillis = WARM_UP_SHARE * (endNanos - startNanos) / NANOS_PER_MILLI;
    int first = 0;
    while (first < results && arrivalMillis[first] < warmUpMillis) {
      first++;
    }
    float[] sorted = Arrays.copyOfRange(latencyMillis, first, results);
    Arrays.sort(sorted);
    return ("{\"results\": " + sorted.length)
        + (", \"p50_ms\": " + percentile(sorted, 50))
        + (", \"p99_ms\": " + percentile(sorted, 99))
        + "}";
  }

  private static String percentile(float[] sorted, long percent) {
    if (sorted.length == 0) {
      return "null";
    }
    return String.format(Locale.ROOT, "%.6f", sorted[(int) ((sorted.length * percent - 1) / 100)]);
  }
}
