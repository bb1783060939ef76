package dev.erebus.internal.record;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A class that is recorded as a string or a number. Most of these allocate for each value. */
enum Conversion {
  ENUM(Enum.class, LeafShape.STRING, value -> value.name()),
  TEXT(CharSequence.class, LeafShape.STRING, CharSequence::toString),
  UUID_TEXT(UUID.class, LeafShape.STRING, UUID::toString),
  DECIMAL(BigDecimal.class, LeafShape.STRING, Conversion::digits),
  WHOLE(BigInteger.class, LeafShape.STRING, whole -> digits(new BigDecimal(whole))),
  OPTIONAL_INT(
      OptionalInt.class, LeafShape.INT, value -> value.isPresent() ? value.getAsInt() : null),
  OPTIONAL_LONG(
      OptionalLong.class, LeafShape.LONG, value -> value.isPresent() ? value.getAsLong() : null),
  OPTIONAL_DOUBLE(
      OptionalDouble.class,
      LeafShape.DOUBLE,
      value -> value.isPresent() ? value.getAsDouble() : null);

  /** A decimal with more digits after its point is written with an exponent. */
  private static final int MAX_PLAIN_SCALE = 100;

  final LeafShape recorded;
  final UnaryOperator<Object> convert;
  private final Class<?> type;

  <T> Conversion(Class<T> type, LeafShape recorded, Function<T, Object> convert) {
    this.type = type;
    this.recorded = recorded;
    this.convert = value -> convert.apply(type.cast(value));
  }

  static Optional<Conversion> of(Class<?> type) {
    return Arrays.stream(values()).filter(one -> one.type.isAssignableFrom(type)).findFirst();
  }

  /** Its type in the graph file. */
  Object schema() {
    if (isNumber()) {
      return this == DECIMAL ? "decimal" : "biginteger";
    }
    return this == UUID_TEXT ? "uuid" : recorded.schema();
  }

  /** Whether the string that is recorded holds the digits of a number. */
  boolean isNumber() {
    return Number.class.isAssignableFrom(type);
  }

  boolean isMutable() {
    return type == CharSequence.class;
  }

  private static String digits(BigDecimal value) {
    if (value.precision() > Limits.STRING_CHARS) {
      throw UnreadableValue.INSTANCE;
    }
    // Unlike toString, these leave no copy of the text in the job's own object.
    return value.scale() >= 0 && value.scale() <= MAX_PLAIN_SCALE
        ? value.toPlainString()
        : value.unscaledValue() + "E" + -(long) value.scale();
  }
}
