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

  WindowTaps(Recorder recorder, Watch watch, OutputTag<?> lateTag) {
    this.recorder = recorder;
    isJoin = watch.sides() == 2;
    taps = new Tap[Reason.values().length][watch.sides()];
    for (int side = 0; side < watch.sides(); side++) {
      taps[Reason.LATE.ordinal()][side] = recorder.tap(side, Reason.LATE, watch.bitOf(lateTag));
    }
  }

  void late(Object key, Object tuple, long timestamp, long watermark, boolean isPartly) {
    tap(isPartly ? Reason.PARTLY_LATE : Reason.LATE, tuple)
        .key(key)
        .watermark(watermark)
        .record(unwrapped(tuple), timestamp);
  }

  void silent(Object key, Object tuple, long timestamp) {
    tap(Reason.NO_OUTPUT, tuple).key(key).record(unwrapped(tuple), timestamp);
  }

  void superseded(Object loser, Object winner, long timestamp) {
    tap(Reason.SUPERSEDED, loser).winner(winner).record(loser, timestamp);
  }

  private Object unwrapped(Object tuple) {
    return isJoin ? TaggedUnions.value(tuple) : tuple;
  }

  private Tap tap(Reason reason, Object tuple) {
    int side = isJoin ? TaggedUnions.side(tuple) : 0;
    Tap[] bySide = taps[reason.ordinal()];
    if (bySide[side] == null) {
      bySide[side] = recorder.tap(side, reason);
    }
    return bySide[side];
  }
}
