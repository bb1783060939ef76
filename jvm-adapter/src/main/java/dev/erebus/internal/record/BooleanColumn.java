package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Booleans, one bit each. */
final class BooleanColumn extends NullableColumn {
  private final Region values;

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
            Handles.writerType(boolean.class).insertParameterTypes(0, byte[].class));
    return MethodHandles.foldArguments(write, values.bytesHandle());
  }

  @Override
  void copyValue(Column held, int heldSlot, int slot) {
    write(values.bytes(), ((BooleanColumn) held).get(heldSlot), slot);
  }

  @Override
  boolean isSameValue(int slot, int other) {
    return get(slot) == get(other);
  }

  private boolean get(int slot) {
    return (values.bytes()[slot >>> 3] & (1 << (slot & 7))) != 0;
  }

  @Override
  public void reserve(int slots) {
    super.reserve(slots);
    values.reserve(Bitmap.bytesFor(slots));
  }

  static void write(byte[] values, boolean value, int slot) {
    int others = values[slot >>> 3] & ~(1 << (slot & 7));
    values[slot >>> 3] = (byte) (others | ((value ? 1 : 0) << (slot & 7)));
  }
}
