package dev.erebus.internal.operator;

import dev.erebus.internal.flink.TaggedUnions;
import dev.erebus.internal.flink.WindowFacts;
import dev.erebus.internal.operator.JoinLedger.Pane;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.jspecify.annotations.Nullable;

/** Finds the tuples of a window join that left every window with no partner. */
final class JoinObserver {
  private final Recorder recorder;
  private final WindowFacts windows;
  private final JoinLedger ledger;
  private final JoinLog log;
  private final Tap[] unmatched = new Tap[2];
  private final Tap[] paired = new Tap[2];

  /** Of the last window that holds the latest tuple. The next is likely to need no division. */
  private long lastStart;

  private boolean wasRefused;

  JoinObserver(Recorder recorder, WindowFacts windows, TypeSerializer<Object> keys) {
    this.recorder = recorder;
    this.windows = windows;
    lastStart = windows.offset;
    ledger = new JoinLedger(this::reserve);
    log = new JoinLog(this::reserve, keys, windows.size);
    for (int side = 0; side < 2; side++) {
      unmatched[side] = recorder.tap(side, "unmatched");
      paired[side] = recorder.tap(side, "paired");
    }
  }

  /** After a refusal it does not ask again until a window has closed: asking crosses into Rust. */
  private boolean reserve(long bytes) {
    wasRefused = wasRefused || !recorder.reserve(bytes);
    return !wasRefused;
  }

  void arrived(Object key, Object tagged, long timestamp, long watermark) throws IOException {
    int side = TaggedUnions.side(tagged);

    if (timestamp < lastStart || timestamp >= lastStart + windows.slide) {
      lastStart = TimeWindow.getWindowStartWithOffset(timestamp, windows.offset, windows.slide);
    }
    for (long start = lastStart; start > timestamp - windows.size; start -= windows.slide) {
      if (start + windows.size - 1 + windows.lateness <= watermark) {

        return;
      }
      if (!ledger.add(key, start, side, timestamp, start == lastStart)) {
        log.of(key, start).add(side, timestamp, start == lastStart);
      }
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
    if (!log.isEmpty()) {
      log.of(key, window.getStart()).remove();
    }
    wasRefused = false;
  }

  /** The log has the first of the tuples, from before their pane could be opened. */
  private void recordUnmatched(Object key, @Nullable Pane pane, List<?> tuples, TimeWindow window)
      throws IOException {
    int side = TaggedUnions.side(tuples.get(0));
    int beforePane = tuples.size() - (pane == null ? 0 : pane.tuples);
    boolean isLogged = beforePane > 0 && log.of(key, window.getStart()).count() == beforePane;
    if (beforePane != 0 && !isLogged || pane != null && pane.hasForgotten) {
      recorder.forgetWindow(side, window.getStart(), window.maxTimestamp());
    }
    if (isLogged) {
      log.rewriteUnmatched(recording(unmatched[side].key(key), tuples, 0));
    }
    if (pane != null && beforePane >= 0) {
      ledger.rewriteUnmatched(pane, recording(unmatched[side].key(key), tuples, beforePane));
    }
  }

  /** Records each tuple that it is given the timestamp of. Positions count from {@code first}. */
  private static Stamps.Rewriter recording(Tap tap, List<?> tuples, int first) {
    return (position, timestamp) -> {
      tap.record(TaggedUnions.value(tuples.get(first + position)), timestamp);
      return timestamp;
    };
  }

  private void matchInLaterWindows(Object key, TimeWindow window) throws IOException {
    long start = window.getStart() + windows.slide;
    for (; start < window.getEnd(); start += windows.slide) {
      Stamps.Rewriter blankShared =
          (position, timestamp) -> timestamp < window.getEnd() ? Stamps.BLANK : timestamp;
      Pane later = ledger.find(key, start);
      if (later != null) {
        ledger.rewriteUnmatched(later, blankShared);
      }
      if (!log.isEmpty()) {
        log.of(key, start).rewriteUnmatched(blankShared);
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
