package dev.erebus.internal.operator;

import org.apache.flink.api.common.state.StateDescriptor;

/** Records what a window held whenever its function gave nothing for it to one of its outputs. */
final class Firings {
  /** Stands for the tuples that an aggregate function has consumed, of which nothing is known. */
  private static final Object CONSUMED = new Object();

  private final WindowTaps taps;
  private final Outputs<?> outputs;
  private final StateDescriptor.Type stateType;

  /** Whether a window with one side only is someone else's to report. */
  private final boolean needsBothSides;

  private Object contents;
  private Object key;
  private long timestamp;

  Firings(
      WindowTaps taps, Outputs<?> outputs, StateDescriptor.Type stateType, boolean needsBothSides) {
    this.taps = taps;
    this.outputs = outputs;
    this.stateType = stateType;
    this.needsBothSides = needsBothSides;
  }

  /** One tuple can fire several windows, so this also ends the firing before. */
  void begin(Object firedKey, Object firedContents, long stamp) {
    end();
    key = firedKey;
    contents = firedContents;
    timestamp = stamp;
  }

  void end() {
    Object fired = contents;
    contents = null;
    int reached = outputs.takeReached();
    if (fired == null || taps.isEveryOutput(reached)) {
      return;
    }
    if (stateType != StateDescriptor.Type.LIST) {
      taps.fired(
          key, stateType == StateDescriptor.Type.REDUCING ? fired : CONSUMED, timestamp, reached);
    } else if (!needsBothSides
        || JoinObserver.hasBothSides(JoinObserver.asList((Iterable<?>) fired))) {
      for (Object tuple : (Iterable<?>) fired) {
        taps.fired(key, tuple, timestamp, reached);
      }
    }
  }
}
