package dev.erebus.internal.operator;

import dev.erebus.internal.flink.TaggedUnions;
import dev.erebus.internal.runtime.Held;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** The taps of a window operator. A join's tuples come wrapped, and go to the tap of their side. */
final class WindowTaps {
  private final boolean isJoin;

  // By side.
  private final LateTap[] late;
  private final LateTap[] partlyLate;
  private final Tap[] silent;
  private final Diversions[] diverted;
  private final Held[] before;

  private final SupersededTap superseded;
  private final Watch watch;
  private final int lateBit;

  WindowTaps(Recorder recorder, Watch watch, OutputTag<?> lateTag) {
    isJoin = watch.sides() == 2;
    late = new LateTap[watch.sides()];
    partlyLate = new LateTap[watch.sides()];
    silent = new Tap[watch.sides()];
    superseded = new SupersededTap(recorder);
    diverted = new Diversions[watch.sides()];
    before = new Held[watch.sides()];
    this.watch = watch;
    lateBit = watch.bitOf(lateTag);
    for (int side = 0; side < watch.sides(); side++) {
      before[side] = Held.always(recorder, side);
      diverted[side] = new Diversions(recorder, side, "diverted");
      late[side] = new LateTap(recorder.tap(side, "late", lateBit));
      partlyLate[side] = new LateTap(recorder.tap(side, "partly_late"));
      silent[side] = recorder.tap(side, "no_output");
    }
  }

  void late(Object key, Object tuple, long timestamp, long watermark, boolean isPartly) {
    (isPartly ? partlyLate : late)
        [sideOf(tuple)].behind(watermark, key)
        .record(unwrapped(tuple), timestamp);
  }

  /** Called before a tuple that may be late for some of its windows goes into the others. */
  void hold(Object tuple) {
    before[sideOf(tuple)].hold(unwrapped(tuple));
  }

  /** As {@link #late}, for the tuple that is held, which the other windows may have changed. */
  void partlyLate(Object key, Object tuple, long timestamp, long watermark) {
    int side = sideOf(tuple);
    Tap tap = partlyLate[side].behind(watermark, key);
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
  Tap fired(@Nullable Object key, int side, int reached) {
    return (reached == 0 ? silent[side] : diverted[side].to(reached)).key(key);
  }

  void superseded(Object loser, Object winner, long timestamp) {
    superseded.by(winner).record(loser, timestamp);
  }

  Object unwrapped(Object tuple) {
    return isJoin ? TaggedUnions.value(tuple) : tuple;
  }

  int sideOf(Object tuple) {
    return isJoin ? TaggedUnions.side(tuple) : 0;
  }
}
