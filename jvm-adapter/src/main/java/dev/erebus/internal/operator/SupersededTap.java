package dev.erebus.internal.operator;

import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;

/** The tap for tuples that lose a {@code maxBy} or a {@code minBy}, each with the one that won. */
final class SupersededTap {
  private final Tap tap;
  private final int winnerColumn;

  SupersededTap(Recorder recorder) {
    tap = recorder.tap(0, "superseded");
    winnerColumn = tap.column("$winner");
  }

  /** The tap, ready for a tuple that lost to this one. */
  Tap by(Object winner) {
    return tap.set(winnerColumn, winner);
  }
}
