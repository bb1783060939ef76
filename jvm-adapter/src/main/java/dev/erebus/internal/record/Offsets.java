package dev.erebus.internal.record;

/** Where each slot's text or elements start and end. A slot starts where the one before ends. */
final class Offsets {
  static final int SLOT_BITS = Integer.SIZE;

  private final Region region;

  Offsets(Layout layout) {
    this.region = layout.addOffsets();
  }

  static int bytesFor(int slots) {
    return (slots + 1) * Integer.BYTES;
  }

  void reserve(int slots) {
    region.reserve(bytesFor(slots));
  }

  int start(int slot) {
    return (int) Bytes.INTS.get(region.bytes(), slot * Integer.BYTES);
  }

  int length(int slot) {
    return start(slot + 1) - start(slot);
  }

  void setEnd(int slot, int end) {
    Bytes.INTS.set(region.bytes(), (slot + 1) * Integer.BYTES, end);
  }

  void setEmpty(int slot) {
    setEnd(slot, start(slot));
  }
}
