package dev.erebus.internal.runtime;

/** Something of a recorder's that keeps tuples on the heap, under the memory cap. */
interface Buffer {
  /** Forgets its tuples and gives back all its memory, as recording pauses or ends. */
  void reset();

  /**
   * Called after each tick has sealed the batches, to give back memory that is no longer used.
   *
   * @return whether there is more to give back at later ticks
   */
  boolean rest();
}
