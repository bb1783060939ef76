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
  LATE(true),
  PARTLY_LATE(true),
  NO_OUTPUT(true),
  DIVERTED(true),
  SUPERSEDED(false),
  SEEN(true),
  EMITTED(true),
  PAIRED(true),
  TAKEN(false),
  GIVEN(false),
  ASIDE(true);

  private final boolean hasKey;

  Reason(boolean hasKey) {
    this.hasKey = hasKey;
  }

  /** {@code key} is null where the operator has none. */
  TupleShape recorded(TupleShape tuple, TupleShape key) {
    TupleShape shape = this == PAIRED || this == ASIDE ? TupleShape.empty() : tuple;
    shape = hasKey && key != null ? shape.withKey(key) : shape;
    shape = this == LATE || this == PARTLY_LATE ? shape.withWatermark() : shape;
    return this == SUPERSEDED ? shape.withWinner() : shape;
  }
}
