package dev.erebus.internal.operator;

import dev.erebus.internal.flink.JoinPairs;
import dev.erebus.internal.flink.TaggedUnions;
import dev.erebus.internal.runtime.Links;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.jspecify.annotations.Nullable;

/** Records, for provenance, what goes into a window operator's windows and when they fire. */
final class WindowLinks {
  private final Links links;
  private final boolean hasSides;

  /** Whether a tuple's timestamp does not tell which firings it was in. */
  private final boolean notesPlaces;

  private final boolean merges;

  /** Null except at a join. */
  private @Nullable JoinPairs pairs;

  private long nextPair;

  // Of the tuple at hand. There is none while the side is negative.
  private int side = -1;
  private long timestamp;

  WindowLinks(Links links, boolean hasSides, boolean notesPlaces, boolean merges) {
    this.links = links;
    this.hasSides = hasSides;
    this.notesPlaces = notesPlaces;
    this.merges = merges;
  }

  void countPairsOf(Object windowFunction) {
    JoinPairs counting =
        new JoinPairs(windowFunction, () -> links.pair(merges ? Links.UNKNOWN_PAIR : nextPair++));
    // Kept only once this has worked, since later calls are outside the recorder's guard.
    counting.standIn(true);
    pairs = counting;
  }

  void setCounting(boolean isCounting) {
    if (pairs != null) {
      pairs.standIn(isCounting);
    }
  }

  void begin(Object key, Object tuple, long time) {
    side = hasSides ? TaggedUnions.side(tuple) : 0;
    timestamp = time;
    links.entered(side, key, hasSides ? TaggedUnions.value(tuple) : tuple, time);
  }

  void enters(Object key, Window window) {
    if (notesPlaces && side >= 0) {
      links.placed(side, key, timestamp, startOf(window), window.maxTimestamp());
    }
  }

  void end() {
    side = -1;
  }

  void firing(Window window, @Nullable Object contents) {
    int size = pairs == null ? 0 : JoinObserver.asList((Iterable<?>) contents).size();
    links.firing(startOf(window), window.maxTimestamp(), size);
    nextPair = 0;
  }

  void cleared(Object key, Window window) {
    if (notesPlaces) {
      links.cleared(0, key, startOf(window), window.maxTimestamp());
    }
  }

  void checkpointAt(long watermark) {
    if (!notesPlaces) {
      links.checkpointAt(watermark);
    }
  }

  private static long startOf(Window window) {
    return window instanceof TimeWindow ? ((TimeWindow) window).getStart() : Long.MIN_VALUE;
  }
}
