package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;

/** Booleans, one bit each. */
final class BooleanColumn extends NullableColumn {
  private final Region.Bits values;

  BooleanColumn(Layout layout) {
    super(layout);
    this.values = layout.addBits((byte) 0);
  }

  @Override
  MethodHandle valueWriter() {
    MethodHandle write =
        Handles.findStatic(
            BooleanColumn.class,
            "write",
            Handles.writerType(boolean.class).insertParameterTypes(0, Region.Bits.class));
    return write.bindTo(values);
  }

  @Override
  void copyValue(Column held, int heldSlot, int slot) {
    write(values, ((BooleanColumn) held).get(heldSlot), slot);
  }

  @Override
  boolean isSameValue(int slot, int other) {
    return get(slot) == get(other);
  }

  private boolean get(int slot) {
    return (values.values[slot >>> 3] & (1 << (slot & 7))) != 0;
  }

  @Override
  public void reserve(int slots) {
    super.reserve(slots);
    values.reserve(Bitmap.bytesFor(slots));
  }

  static void write(Region.Bits into, boolean value, int slot) {
    byte[] values = into.values;
    int others = values[slot >>> 3] & ~(1 << (slot & 7));
    values[slot >>> 3] = (byte) (others | ((value ? 1 : 0) << (slot & 7)));
  }
}
