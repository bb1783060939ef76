package dev.erebus.internal.operator;

import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;

/** A tap for each combination of outputs that the tuples of one input reach. */
final class Diversions {
  /** Each combination takes a batch's memory. */
  private static final int MAX_COMBINATIONS = 16;

  private final Recorder recorder;
  private final int side;
  private final String tapName;
  private final Tap[] taps = new Tap[MAX_COMBINATIONS];
  private final int[] combinations = new int[MAX_COMBINATIONS];
  private final Tap nowhere;

  Diversions(Recorder recorder, int side, String tapName) {
    this.recorder = recorder;
    this.side = side;
    this.tapName = tapName;
    nowhere = recorder.tap(side, tapName);
  }

  /** Past the limit, a tuple counts as having reached nothing, so that it is never missed. */
  Tap to(int reached) {
    for (int at = 0; reached != 0 && at < MAX_COMBINATIONS; at++) {
      if (taps[at] == null) {
        taps[at] = recorder.tap(side, tapName, reached);
        combinations[at] = reached;
      }
      if (combinations[at] == reached) {
        return taps[at];
      }
    }
    return nowhere;
  }
}
