package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;

/** Numbers of a fixed width. The Java type picks the overload of {@code write}. */
final class NumberColumn extends NullableColumn {
  private final Class<?> javaType;

  /** Of ints or of longs. */
  final Region values;

  NumberColumn(Layout layout, Class<?> javaType, int width) {
    super(layout);
    this.javaType = javaType;
    this.values = width == Long.BYTES ? layout.addLongs() : layout.addInts();
  }

  @Override
  MethodHandle valueWriter() {
    return Handles.findStatic(
            NumberColumn.class,
            "write",
            Handles.writerType(javaType).insertParameterTypes(0, values.getClass()))
        .bindTo(values);
  }

  @Override
  void copyValue(Column held, int heldSlot, int slot) {
    long bits = ((NumberColumn) held).bitsAt(heldSlot);
    if (values instanceof Region.Longs) {
      write((Region.Longs) values, bits, slot);
    } else {
      write((Region.Ints) values, (int) bits, slot);
    }
  }

  @Override
  boolean isSameValue(int slot, int other) {
    return bitsAt(slot) == bitsAt(other);
  }

  private long bitsAt(int slot) {
    return values instanceof Region.Longs
        ? ((Region.Longs) values).values[slot]
        : ((Region.Ints) values).values[slot];
  }

  @Override
  public void reserve(int slots) {
    super.reserve(slots);
    values.reserve(slots);
  }

  static void write(Region.Ints into, byte value, int slot) {
    into.values[slot] = value;
  }

  static void write(Region.Ints into, short value, int slot) {
    into.values[slot] = value;
  }

  static void write(Region.Ints into, int value, int slot) {
    into.values[slot] = value;
  }

  static void write(Region.Ints into, float value, int slot) {
    into.values[slot] = Float.floatToRawIntBits(value);
  }

  static void write(Region.Longs into, long value, int slot) {
    into.values[slot] = value;
  }

  static void write(Region.Longs into, double value, int slot) {
    into.values[slot] = Double.doubleToRawLongBits(value);
  }
}
