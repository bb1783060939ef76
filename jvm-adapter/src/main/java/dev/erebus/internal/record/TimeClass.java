package dev.erebus.internal.record;

import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Date;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/**
 * A class of dates or times, which is recorded as whole seconds and the nanoseconds after them. One
 * with no zone counts from when its own calendar showed 1970, or its own clock midnight.
 */
enum TimeClass {
  INSTANT(Instant.class, "instant", Instant::getEpochSecond, Instant::getNano),
  OFFSET(OffsetDateTime.class, "instant", OffsetDateTime::toEpochSecond, OffsetDateTime::getNano),
  ZONED(ZonedDateTime.class, "instant", time -> time.toEpochSecond(), ZonedDateTime::getNano),
  DURATION(Duration.class, "duration", Duration::getSeconds, Duration::getNano),
  DATE_TIME(
      LocalDateTime.class,
      "datetime",
      time -> time.toEpochSecond(ZoneOffset.UTC),
      LocalDateTime::getNano),
  DAY(LocalDate.class, "date", TimeClass::startOf, day -> 0),
  TIME_OF_DAY(LocalTime.class, "time", LocalTime::toSecondOfDay, LocalTime::getNano),
  SQL_DATE(java.sql.Date.class, "date", day -> startOf(day.toLocalDate()), day -> 0),
  SQL_TIME(
      java.sql.Time.class, "time", time -> time.toLocalTime().toSecondOfDay(), TimeClass::nanosOf),
  DATE(Date.class, "instant", date -> Math.floorDiv(date.getTime(), 1000), TimeClass::nanosOf);

  final Class<?> type;

  /** Its type in the graph file. */
  final String schema;

  final ToLongFunction<Object> seconds;
  final ToIntFunction<Object> nanos;

  <T> TimeClass(Class<T> type, String schema, ToLongFunction<T> seconds, ToIntFunction<T> nanos) {
    this.type = type;
    this.schema = schema;
    this.seconds = value -> seconds.applyAsLong(type.cast(value));
    this.nanos = value -> nanos.applyAsInt(type.cast(value));
  }

  static Optional<TimeClass> of(Class<?> type) {
    return Arrays.stream(values()).filter(one -> one.type.isAssignableFrom(type)).findFirst();
  }

  /** The value in milliseconds, with all its digits. */
  String digits(Object value) {
    return BigDecimal.valueOf(seconds.applyAsLong(value), -3)
        .add(BigDecimal.valueOf(nanos.applyAsInt(value), 6))
        .stripTrailingZeros()
        .toPlainString();
  }

  private static long startOf(LocalDate day) {
    return day.toEpochSecond(LocalTime.MIDNIGHT, ZoneOffset.UTC);
  }

  private static int nanosOf(Date date) {
    return date instanceof Timestamp
        ? ((Timestamp) date).getNanos()
        : Math.floorMod(date.getTime(), 1000) * 1_000_000;
  }
}
