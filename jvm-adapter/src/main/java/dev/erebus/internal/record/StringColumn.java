package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.util.stream.IntStream;

/** Text. The Java type picks the overload of {@code write}. */
final class StringColumn extends NullableColumn {
  /** So that a {@code char} needs no new string, as far as it is Latin-1. */
  private static final String[] LETTERS =
      IntStream.range(0, 256).mapToObj(Character::toString).toArray(String[]::new);

  private final Class<?> javaType;
  private final int mostChars;
  private final Budget budget;
  private final Strings strings;

  StringColumn(Layout layout, Class<?> javaType, int mostChars) {
    super(layout);
    this.javaType = javaType;
    this.mostChars = mostChars;
    this.budget = layout.budget();
    this.strings = layout.addStrings();
  }

  @Override
  MethodHandle valueWriter() {
    return Handles.bind(this, "write", Handles.writerType(javaType));
  }

  @Override
  void copyValue(Column held, int heldSlot, int slot) {
    write(((StringColumn) held).heldString(heldSlot), slot);
  }

  @Override
  boolean isSameValue(int slot, int other) {
    return heldString(slot).equals(heldString(other));
  }

  private String heldString(int slot) {
    return ((HeldStrings) strings).get(slot);
  }

  @Override
  public void writeNull(int slot) {
    super.writeNull(slot);
    strings.set(slot, "");
  }

  @Override
  public void reserve(int slots) {
    super.reserve(slots);
    strings.reserve(slots);
  }

  @Override
  public void rewind(int slot) {
    super.rewind(slot);
    strings.rewind(slot);
  }

  void write(String value, int slot) {
    if (value.length() > mostChars) {
      throw UnreadableValue.INSTANCE;
    }
    // Also for a repeated string, so that what is recorded does not depend on the tuples before.
    budget.chargeBytes(value.length());
    strings.set(slot, value);
  }

  void write(char value, int slot) {
    write(value < LETTERS.length ? LETTERS[value] : String.valueOf(value), slot);
  }
}
