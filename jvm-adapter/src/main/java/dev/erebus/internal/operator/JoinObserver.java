package dev.erebus.internal.operator;

import dev.erebus.internal.flink.TaggedUnions;
import dev.erebus.internal.flink.WindowFacts;
import dev.erebus.internal.operator.JoinLedger.Pane;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.jspecify.annotations.Nullable;

/** Finds the tuples of a window join that left every window with no partner. */
final class JoinObserver {
  private final Recorder recorder;
  private final WindowFacts windows;
  private final JoinLedger ledger;
  private final Tap[] unmatched = new Tap[2];
  private final Tap[] paired = new Tap[2];

  /** Of the last window that holds the latest tuple. The next is likely to need no division. */
  private long lastStart;

  JoinObserver(Recorder recorder, WindowFacts windows) {
    this.recorder = recorder;
    this.windows = windows;
    lastStart = windows.offset;
    ledger = new JoinLedger(recorder::reserve);
    for (int side = 0; side < 2; side++) {
      unmatched[side] = recorder.tap(side, "unmatched");
      paired[side] = recorder.tap(side, "paired");
    }
  }

  void arrived(Object key, Object tagged, long timestamp, long watermark) {
    int side = TaggedUnions.side(tagged);

    if (timestamp < lastStart || timestamp >= lastStart + windows.slide) {
      lastStart = TimeWindow.getWindowStartWithOffset(timestamp, windows.offset, windows.slide);
    }
    for (long start = lastStart; start > timestamp - windows.size; start -= windows.slide) {
      if (start + windows.size - 1 + windows.lateness <= watermark) {

        return;
      }
      ledger.add(key, start, side, timestamp, start == lastStart);
    }
  }

  /**
   * Records whether a window that closes was matched. {@code state} reads the window's tuples,
   * which Flink is about to discard.
   */
  void closing(Object key, TimeWindow window, Callable<Iterable<?>> state) throws Exception {
    Pane pane = ledger.find(key, window.getStart());
    boolean isMatched = pane != null && pane.isMatched();
    if (!isMatched) {
      // The state has the last word: it also holds tuples from before a restore.
      List<?> tuples = asList(state.call());
      isMatched = hasBothSides(tuples);
      if (!isMatched && !tuples.isEmpty()) {
        recordUnmatched(key, pane, tuples, window);
      }
    }
    if (isMatched) {
      matchInLaterWindows(key, window);
      for (Tap side : paired) {
        side.key(key).record(null, window.maxTimestamp());
      }
    }
    if (pane != null) {
      ledger.remove(pane);
    }
  }

  private void recordUnmatched(Object key, @Nullable Pane pane, List<?> tuples, TimeWindow window) {
    int side = TaggedUnions.side(tuples.get(0));
    int unaccounted = tuples.size() - (pane == null ? 0 : pane.tuples);
    if (unaccounted != 0 || pane != null && pane.hasForgotten) {
      recorder.forgetWindow(side, window.getStart(), window.maxTimestamp());
    }
    if (pane != null && unaccounted >= 0) {
      ledger.rewriteUnmatched(
          pane,
          (position, timestamp) -> {
            unmatched[side]
                .key(key)
                .record(TaggedUnions.value(tuples.get(unaccounted + position)), timestamp);
            return timestamp;
          });
    }
  }

  private void matchInLaterWindows(Object key, TimeWindow window) {
    long start = window.getStart() + windows.slide;
    for (; start < window.getEnd(); start += windows.slide) {
      Pane later = ledger.find(key, start);
      if (later != null) {
        ledger.rewriteUnmatched(
            later, (position, timestamp) -> timestamp < window.getEnd() ? Stamps.BLANK : timestamp);
      }
    }
  }

  static List<?> asList(@Nullable Iterable<?> tuples) {
    if (tuples instanceof ArrayList) {
      return (List<?>) tuples;
    }
    List<Object> list = new ArrayList<>();
    if (tuples != null) {
      tuples.forEach(list::add);
    }
    return list;
  }

  static boolean hasBothSides(List<?> tuples) {
    for (int at = 1; at < tuples.size(); at++) {
      if (TaggedUnions.side(tuples.get(at)) != TaggedUnions.side(tuples.get(0))) {
        return true;
      }
    }
    return false;
  }
}
