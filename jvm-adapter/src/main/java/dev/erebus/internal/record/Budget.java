package dev.erebus.internal.record;

/** Counts a batch's variable-length data, and holds each attribute and tuple to its limits. */
final class Budget {
  private int used;
  private int usedBeforeTuple;
  private int usedBeforeAttribute;
  private int ceiling;
  private int elementsLeft;

  int usedBytes() {
    return used;
  }

  void beginTuple() {
    usedBeforeTuple = used;
  }

  void beginAttribute() {
    usedBeforeAttribute = used;
    ceiling = Math.min(used + Limits.ATTRIBUTE_BYTES, usedBeforeTuple + Limits.TUPLE_BYTES);
    elementsLeft = Limits.ATTRIBUTE_ELEMENTS;
  }

  void refundTuple() {
    used = usedBeforeTuple;
  }

  void refundAttribute() {
    used = usedBeforeAttribute;
  }

  void chargeBytes(long bytes) {
    if (bytes > ceiling - used) {
      throw UnreadableValue.INSTANCE;
    }
    used += (int) bytes;
  }

  void chargeElements(int count, int bitsEach) {
    if (count < 0 || count > elementsLeft) {
      throw UnreadableValue.INSTANCE;
    }
    elementsLeft -= count;
    chargeBytes(((long) count * bitsEach + Byte.SIZE - 1) / Byte.SIZE);
  }

  void clear() {
    used = 0;
  }
}
