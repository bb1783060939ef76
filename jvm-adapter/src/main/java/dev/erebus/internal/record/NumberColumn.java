package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/** Numbers of a fixed width. The Java type picks the overload of {@code write}. */
final class NumberColumn extends NullableColumn {
  private final Class<?> javaType;
  private final int width;
  private final Region values;

  NumberColumn(Layout layout, Class<?> javaType, int width) {
    super(layout);
    this.javaType = javaType;
    this.width = width;
    this.values = layout.addValues(width);
  }

  @Override
  MethodHandle valueWriter() {
    MethodHandle write =
        Handles.findStatic(
            NumberColumn.class,
            "write",
            Handles.writerType(javaType).insertParameterTypes(0, byte[].class));
    return MethodHandles.foldArguments(write, values.bytesHandle());
  }

  @Override
  void copyValue(Column held, int heldSlot, int slot) {
    byte[] from = ((NumberColumn) held).values.bytes();
    if (width == Long.BYTES) {
      write(values.bytes(), (long) Bytes.LONGS.get(from, heldSlot * Long.BYTES), slot);
    } else {
      write(values.bytes(), (int) Bytes.INTS.get(from, heldSlot * Integer.BYTES), slot);
    }
  }

  @Override
  boolean isSameValue(int slot, int other) {
    byte[] bytes = values.bytes();
    return Arrays.equals(
        bytes, slot * width, (slot + 1) * width, bytes, other * width, (other + 1) * width);
  }

  @Override
  public void reserve(int slots) {
    super.reserve(slots);
    values.reserve(slots * width);
  }

  static void write(byte[] values, byte value, int slot) {
    Bytes.INTS.set(values, slot * Integer.BYTES, (int) value);
  }

  static void write(byte[] values, short value, int slot) {
    Bytes.INTS.set(values, slot * Integer.BYTES, (int) value);
  }

  static void write(byte[] values, int value, int slot) {
    Bytes.INTS.set(values, slot * Integer.BYTES, value);
  }

  static void write(byte[] values, long value, int slot) {
    Bytes.LONGS.set(values, slot * Long.BYTES, value);
  }

  static void write(byte[] values, float value, int slot) {
    Bytes.FLOATS.set(values, slot * Float.BYTES, value);
  }

  static void write(byte[] values, double value, int slot) {
    Bytes.DOUBLES.set(values, slot * Double.BYTES, value);
  }
}
