package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.util.stream.IntStream;

/** Text, as codes in a dictionary. The Java type picks the overload of {@code write}. */
final class StringColumn extends NullableColumn {
  /** So that a {@code char} needs no new string, as far as it is Latin-1. */
  private static final String[] LETTERS =
      IntStream.range(0, 256).mapToObj(Character::toString).toArray(String[]::new);

  private final Class<?> javaType;
  private final Budget budget;
  private final Region codes;
  private final Dictionary dictionary;

  StringColumn(Layout layout, Class<?> javaType) {
    super(layout);
    this.javaType = javaType;
    this.budget = layout.budget();
    this.codes = layout.addValues(Integer.BYTES);
    this.dictionary = layout.addDictionary();
  }

  @Override
  MethodHandle valueWriter() {
    return Handles.bind(this, "write", Handles.writerType(javaType));
  }

  @Override
  public void writeNull(int slot) {
    super.writeNull(slot);
    Bytes.INTS.set(codes.bytes(), slot * Integer.BYTES, Dictionary.EMPTY);
  }

  @Override
  public void reserve(int slots) {
    super.reserve(slots);
    codes.reserve(slots * Integer.BYTES);
  }

  @Override
  public void rewind(int slot) {
    super.rewind(slot);
    dictionary.rewind(slot);
  }

  void write(String value, int slot) {
    if (value.length() > Limits.STRING_CHARS) {
      throw UnreadableValue.INSTANCE;
    }
    // Also for a repeated string, so that what is recorded does not depend on the tuples before.
    budget.chargeBytes(value.length());
    Bytes.INTS.set(codes.bytes(), slot * Integer.BYTES, dictionary.codeOf(value, slot));
  }

  void write(char value, int slot) {
    write(value < LETTERS.length ? LETTERS[value] : String.valueOf(value), slot);
  }
}
