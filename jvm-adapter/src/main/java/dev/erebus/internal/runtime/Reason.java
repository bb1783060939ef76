package dev.erebus.internal.runtime;

import dev.erebus.internal.record.TupleShape;

/**
 * Why a tuple is recorded. The engine knows each by its ordinal, and expects the same details with
 * it.
 */
public enum Reason {
  RESULT(false),
  FILTERED(false),
  UNMATCHED(true),
  LATE(true, "watermark"),
  PARTLY_LATE(true, "watermark"),
  NO_OUTPUT(true),
  DIVERTED(true),
  SUPERSEDED(false),
  SEEN(true),
  EMITTED(true),
  PAIRED(true),
  TAKEN(false),
  GIVEN(false),
  ASIDE(true),
  ENTERED(true, "order"),
  MADE(true, "order"),
  FIRED(true, "order", "first", "last", "pair", "size"),
  PLACED(true, "order", "first", "last"),
  CLEARED(true, "order", "first", "last");

  private final boolean hasKey;
  private final String[] longs;

  Reason(boolean hasKey, String... longs) {
    this.hasKey = hasKey;
    this.longs = longs;
  }

  /** {@code key} is null where the operator has none. */
  TupleShape recorded(TupleShape tuple, TupleShape key) {
    boolean hasNoTuple = this == PAIRED || this == ASIDE || this == PLACED || this == CLEARED;
    TupleShape shape = hasNoTuple ? TupleShape.empty() : tuple;
    shape = hasKey && key != null ? shape.withKey(key) : shape;
    return this == SUPERSEDED ? shape.withWinner() : shape.withLongs(longs);
  }
}
