package dev.erebus.tests.generated;

/** A tuple with Flink's timestamp. The row is null where its values cannot be known. */
record Stamped(Row row, long timestamp) {
  @Override
  public String toString() {
    return row + (timestamp == Long.MIN_VALUE ? "" : " at " + timestamp);
  }
}
