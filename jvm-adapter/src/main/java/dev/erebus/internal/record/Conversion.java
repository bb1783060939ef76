package dev.erebus.internal.record;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Date;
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
  DECIMAL(BigDecimal.class, LeafShape.DOUBLE, Conversion::exactDouble),
  WHOLE(BigInteger.class, LeafShape.LONG, BigInteger::longValueExact),
  SQL_DATE(java.sql.Date.class, LeafShape.STRING, Object::toString),
  SQL_TIME(java.sql.Time.class, LeafShape.STRING, Object::toString),
  DATE(Date.class, LeafShape.LONG, Date::getTime),
  INSTANT(Instant.class, LeafShape.LONG, Instant::toEpochMilli),
  OFFSET_TIME(OffsetDateTime.class, LeafShape.LONG, time -> time.toInstant().toEpochMilli()),
  ZONED_TIME(ZonedDateTime.class, LeafShape.LONG, time -> time.toInstant().toEpochMilli()),
  LOCAL_TIME(
      LocalDateTime.class, LeafShape.LONG, time -> time.toInstant(ZoneOffset.UTC).toEpochMilli()),
  DAY(LocalDate.class, LeafShape.STRING, Object::toString),
  TIME_OF_DAY(LocalTime.class, LeafShape.STRING, DateTimeFormatter.ISO_LOCAL_TIME::format),
  DURATION(Duration.class, LeafShape.LONG, Duration::toMillis),
  OPTIONAL_INT(
      OptionalInt.class, LeafShape.INT, value -> value.isPresent() ? value.getAsInt() : null),
  OPTIONAL_LONG(
      OptionalLong.class, LeafShape.LONG, value -> value.isPresent() ? value.getAsLong() : null),
  OPTIONAL_DOUBLE(
      OptionalDouble.class,
      LeafShape.DOUBLE,
      value -> value.isPresent() ? value.getAsDouble() : null);

  /** Any two decimals of this many digits are different doubles. */
  private static final int DOUBLE_DIGITS = 15;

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

  boolean isMutable() {
    return type == CharSequence.class || Date.class.isAssignableFrom(type);
  }

  private static Object exactDouble(BigDecimal value) {
    if (value.precision() > DOUBLE_DIGITS
        && value.stripTrailingZeros().precision() > DOUBLE_DIGITS) {
      throw UnreadableValue.INSTANCE;
    }
    return value.doubleValue();
  }
}
