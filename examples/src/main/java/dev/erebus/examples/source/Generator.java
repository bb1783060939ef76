package dev.erebus.examples.source;

/** A feed of invented records. It may be endless, to be cut by {@link #first}. */
public interface Generator<T> extends Feed<T> {
  /** Nothing generated is malformed. */
  @Override
  default void checkStart() {}

  default Feed<T> first(long records) {
    return new FirstRecords<>(this, records);
  }
}
