package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;

/** Text, as offsets and UTF-8. The Java type picks the overload of {@code write}. */
final class StringColumn extends NullableColumn {
  private final Class<?> javaType;
  private final Budget budget;
  private final Offsets offsets;
  private final Region text;

  StringColumn(Layout layout, Class<?> javaType) {
    super(layout);
    this.javaType = javaType;
    this.budget = layout.budget();
    this.offsets = new Offsets(layout);
    this.text = layout.addText();
  }

  @Override
  MethodHandle valueWriter() {
    return Handles.bind(this, "write", Handles.writerType(javaType));
  }

  @Override
  public void writeNull(int slot) {
    super.writeNull(slot);
    offsets.setEmpty(slot);
  }

  @Override
  public void reserve(int slots) {
    super.reserve(slots);
    offsets.reserve(slots);
  }

  void write(String value, int slot) {
    int start = offsets.start(slot);
    // Most text is ASCII, which needs no pass to measure it.
    int length = value.length();
    if (!Utf8.putIfAscii(value, extend(start, 0, length), start)) {
      length = Utf8.length(value);
      Utf8.put(value, extend(start, value.length(), length), start);
    }
    offsets.setEnd(slot, start + length);
  }

  void write(char value, int slot) {
    int start = offsets.start(slot);
    offsets.setEnd(slot, start + Utf8.put(value, extend(start, 0, Utf8.length(value)), start));
  }

  void write(Enum<?> value, int slot) {
    write(value.name(), slot);
  }

  /** Makes room for the string at {@code start} to have a new length, if the limits allow it. */
  private ByteBuffer extend(int start, int oldLength, int newLength) {
    if (newLength > Limits.STRING_BYTES) {
      throw UnreadableValue.INSTANCE;
    }
    budget.chargeBytes(newLength - oldLength);
    return text.reserve(start + newLength);
  }
}
