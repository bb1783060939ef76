package dev.erebus.internal.runtime;

import org.jspecify.annotations.Nullable;

/** A tap with the columns that provenance links rows by, or some of them. */
final class LinkTap {
  private final Tap tap;
  private final int orderColumn;
  private final int firstColumn;
  private final int lastColumn;
  private final int pairColumn;
  private final int sizeColumn;

  LinkTap(Tap tap) {
    this.tap = tap;
    orderColumn = tap.column("$order");
    firstColumn = tap.column("$first");
    lastColumn = tap.column("$last");
    pairColumn = tap.column("$pair");
    sizeColumn = tap.column("$size");
  }

  /** Sets the bounds of a window, or the timestamps of an interval join's pair. */
  LinkTap within(long first, long last) {
    tap.set(firstColumn, first).set(lastColumn, last);
    return this;
  }

  /** Sets which of a join's pairs it is, and how many tuples the window held. */
  LinkTap among(long pair, long size) {
    tap.set(pairColumn, pair).set(sizeColumn, size);
    return this;
  }

  /** The tap, ready for a row that comes when the subtask has taken {@code order} tuples. */
  Tap at(long order, @Nullable Object key) {
    return tap.set(orderColumn, order).key(key);
  }
}
