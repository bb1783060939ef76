package dev.erebus.internal.record;

/** Where each slot's text or elements start and end. A slot starts where the one before ends. */
final class Offsets {
  static final int SLOT_BITS = Integer.SIZE;

  private final Region.Ints region;

  Offsets(Layout layout) {
    this.region = layout.addOffsets();
  }

  void reserve(int slots) {
    region.reserve(slots + 1);
  }

  int start(int slot) {
    return region.values[slot];
  }

  int length(int slot) {
    return start(slot + 1) - start(slot);
  }

  void setEnd(int slot, int end) {
    region.values[slot + 1] = end;
  }

  void setEmpty(int slot) {
    setEnd(slot, start(slot));
  }
}
