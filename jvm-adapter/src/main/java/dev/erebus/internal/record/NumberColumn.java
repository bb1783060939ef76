package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;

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
            Handles.writerType(javaType).insertParameterTypes(0, ByteBuffer.class));
    return MethodHandles.foldArguments(write, values.bytesHandle());
  }

  @Override
  public void reserve(int slots) {
    super.reserve(slots);
    values.reserve(slots * width);
  }

  static void write(ByteBuffer values, byte value, int slot) {
    values.putInt(slot * Integer.BYTES, value);
  }

  static void write(ByteBuffer values, short value, int slot) {
    values.putInt(slot * Integer.BYTES, value);
  }

  static void write(ByteBuffer values, int value, int slot) {
    values.putInt(slot * Integer.BYTES, value);
  }

  static void write(ByteBuffer values, long value, int slot) {
    values.putLong(slot * Long.BYTES, value);
  }

  static void write(ByteBuffer values, float value, int slot) {
    values.putFloat(slot * Float.BYTES, value);
  }

  static void write(ByteBuffer values, double value, int slot) {
    values.putDouble(slot * Double.BYTES, value);
  }
}
