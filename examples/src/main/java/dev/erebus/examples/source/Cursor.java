package dev.erebus.examples.source;

/** One pass over a {@link Feed}. */
public interface Cursor<T> extends AutoCloseable {
  /** The next record, which the caller may keep, or null at the end. */
  T next();

  /** The event time, in epoch milliseconds, of the record that {@link #next} last returned. */
  long timestamp();

  @Override
  default void close() {}
}
