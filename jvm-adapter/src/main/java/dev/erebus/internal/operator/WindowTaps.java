package dev.erebus.internal.operator;

import dev.erebus.internal.flink.TaggedUnions;
import dev.erebus.internal.runtime.Held;
import dev.erebus.internal.runtime.Reason;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.util.OutputTag;

/** The taps of a window operator. A join's tuples come wrapped, and go to the tap of their side. */
final class WindowTaps {
  private final Recorder recorder;
  private final boolean isJoin;
  private final Tap[][] taps;
  private final Diversions[] diverted;
  private final Held[] before;
  private final Watch watch;
  private final int lateBit;

  WindowTaps(Recorder recorder, Watch watch, OutputTag<?> lateTag) {
    this.recorder = recorder;
    isJoin = watch.sides() == 2;
    taps = new Tap[Reason.values().length][watch.sides()];
    diverted = new Diversions[watch.sides()];
    before = new Held[watch.sides()];
    this.watch = watch;
    lateBit = watch.bitOf(lateTag);
    for (int side = 0; side < watch.sides(); side++) {
      before[side] = Held.always(recorder, side);
      diverted[side] = new Diversions(recorder, side, Reason.DIVERTED);
      taps[Reason.LATE.ordinal()][side] = recorder.tap(side, Reason.LATE, lateBit);
    }
  }

  void late(Object key, Object tuple, long timestamp, long watermark, boolean isPartly) {
    tap(isPartly ? Reason.PARTLY_LATE : Reason.LATE, sideOf(tuple))
        .key(key)
        .watermark(watermark)
        .record(unwrapped(tuple), timestamp);
  }

  /** Called before a tuple that may be late for some of its windows goes into the others. */
  void hold(Object tuple) {
    before[sideOf(tuple)].hold(unwrapped(tuple));
  }

  /** As {@link #late}, for the tuple that is held, which the other windows may have changed. */
  void partlyLate(Object key, Object tuple, long timestamp, long watermark) {
    int side = sideOf(tuple);
    Tap tap = tap(Reason.PARTLY_LATE, side).key(key).watermark(watermark);
    before[side].record(tap, 0, unwrapped(tuple), timestamp);
  }

  void release(Object tuple) {
    before[sideOf(tuple)].clear();
  }

  /** Whether a firing reached every output that the function can. */
  boolean isEveryOutput(int reached) {
    return watch.isEveryOutput(reached | lateBit);
  }

  /** For the tuples of a window whose firing reached only those outputs, if any. */
  Tap fired(Object key, int side, int reached) {
    return (reached == 0 ? tap(Reason.NO_OUTPUT, side) : diverted[side].to(reached)).key(key);
  }

  void superseded(Object loser, Object winner, long timestamp) {
    tap(Reason.SUPERSEDED, sideOf(loser)).winner(winner).record(loser, timestamp);
  }

  Object unwrapped(Object tuple) {
    return isJoin ? TaggedUnions.value(tuple) : tuple;
  }

  int sideOf(Object tuple) {
    return isJoin ? TaggedUnions.side(tuple) : 0;
  }

  private Tap tap(Reason reason, int side) {
    Tap[] bySide = taps[reason.ordinal()];
    if (bySide[side] == null) {
      bySide[side] = recorder.tap(side, reason);
    }
    return bySide[side];
  }
}
