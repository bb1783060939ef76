package dev.erebus.internal.operator;

import dev.erebus.internal.flink.TaggedUnions;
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
  private final Watch watch;
  private final int lateBit;

  WindowTaps(Recorder recorder, Watch watch, OutputTag<?> lateTag) {
    this.recorder = recorder;
    isJoin = watch.sides() == 2;
    taps = new Tap[Reason.values().length][watch.sides()];
    diverted = new Diversions[watch.sides()];
    this.watch = watch;
    lateBit = watch.bitOf(lateTag);
    for (int side = 0; side < watch.sides(); side++) {
      diverted[side] = new Diversions(recorder, side, Reason.DIVERTED);
      taps[Reason.LATE.ordinal()][side] = recorder.tap(side, Reason.LATE, lateBit);
    }
  }

  void late(Object key, Object tuple, long timestamp, long watermark, boolean isPartly) {
    tap(isPartly ? Reason.PARTLY_LATE : Reason.LATE, tuple)
        .key(key)
        .watermark(watermark)
        .record(unwrapped(tuple), timestamp);
  }

  /** Whether a firing reached every output that the function can. */
  boolean isEveryOutput(int reached) {
    return watch.isEveryOutput(reached | lateBit);
  }

  /** A tuple of a window whose firing reached only those outputs, if any. */
  void fired(Object key, Object tuple, long timestamp, int reached) {
    Tap tap = reached == 0 ? tap(Reason.NO_OUTPUT, tuple) : diverted[sideOf(tuple)].to(reached);
    tap.key(key).record(unwrapped(tuple), timestamp);
  }

  void superseded(Object loser, Object winner, long timestamp) {
    tap(Reason.SUPERSEDED, loser).winner(winner).record(loser, timestamp);
  }

  private Object unwrapped(Object tuple) {
    return isJoin ? TaggedUnions.value(tuple) : tuple;
  }

  private int sideOf(Object tuple) {
    return isJoin ? TaggedUnions.side(tuple) : 0;
  }

  private Tap tap(Reason reason, Object tuple) {
    int side = sideOf(tuple);
    Tap[] bySide = taps[reason.ordinal()];
    if (bySide[side] == null) {
      bySide[side] = recorder.tap(side, reason);
    }
    return bySide[side];
  }
}
