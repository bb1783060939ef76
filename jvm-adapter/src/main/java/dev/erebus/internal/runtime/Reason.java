package dev.erebus.internal.runtime;

/** Why a tuple is recorded. The engine knows each by its ordinal. */
public enum Reason {
  RESULT,
  FILTERED,
  UNMATCHED,
  LATE
}
