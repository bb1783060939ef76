package dev.erebus.internal.record;

/** The memory of one writer. After its first buffers, each byte is granted before it is taken. */
final class Footprint {
  /** Asking crosses into the engine, so small buffers share one request. */
  private static final int LEAST_REQUEST_BYTES = 2 << 10;

  /** Below this much growth, sealing early would leave a batch with only a few tuples. */
  private static final int ESSENTIAL_GROWTH_BYTES = 16 << 10;

  private final Heap heap;
  private long initial;
  private long grown;
  private long granted;

  /** Whether the writer could be emptied instead of growing. */
  boolean canSealInstead;

  Footprint(Heap heap) {
    this.heap = heap;
  }

  /** Counts a part that the writer starts with. The next {@link #expect} asks for them all. */
  void start(long bytes) {
    initial += bytes;
  }

  /** Has so many more bytes granted, for buffers that will then {@link #grow} into them. */
  void expect(long bytes) {
    long lacking = initial + grown + bytes - granted;
    if (lacking <= 0) {
      return;
    }
    long asked = Math.max(lacking, LEAST_REQUEST_BYTES);
    boolean isEssential = !canSealInstead || grown + bytes <= ESSENTIAL_GROWTH_BYTES;
    if (!heap.reserve(asked, isEssential ? 0 : granted)) {
      throw NoRoom.INSTANCE;
    }
    granted += asked;
  }

  void grow(long bytes) {
    expect(bytes);
    grown += bytes;
  }

  long grownBytes() {
    return grown;
  }

  boolean hasGrown() {
    return granted > initial;
  }

  /** Every buffer is back at the size that it started with. */
  void shrink() {
    grown = 0;
    releaseDownTo(initial);
  }

  void close() {
    releaseDownTo(0);
  }

  private void releaseDownTo(long bytes) {
    if (granted > bytes) {
      heap.release(granted - bytes);
      granted = bytes;
    }
  }
}
