package dev.erebus.tests.generated;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Where a tuple's way ended, or where it waits.
 *
 * @param shown the tuple as an answer should show it
 * @param instead what the operator might have given for it otherwise
 * @param reached the outputs that it did reach
 */
record Fate(
    Operator at,
    int side,
    Reason reason,
    Stamped shown,
    List<Output> instead,
    Set<Integer> reached) {

  /** The first seven are recorded, and named as in an answer. */
  enum Reason {
    RESULT,
    FILTERED,
    NO_OUTPUT,
    DIVERTED,
    LATE,
    UNMATCHED,
    SUPERSEDED,
    /** Dropped in a way that cannot be watched, which an answer must own up to. */
    UNSEEN,
    /** A function threw on it. */
    FAILED,
    /** It was in state that a failover discarded, and its source did not give it again. */
    LOST,
    /** It waits for a watermark. */
    HELD;

    boolean isRecorded() {
      return compareTo(SUPERSEDED) <= 0;
    }

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The name of its input in an answer. */
  String input() {
    return at.inputs.size() == 1 ? at.name : at.name + (side == 0 ? ".left" : ".right");
  }

  Fate as(Reason other) {
    return new Fate(at, side, other, shown, instead, reached);
  }

  @Override
  public String toString() {
    return input() + " " + reason.word() + " " + shown;
  }
}
