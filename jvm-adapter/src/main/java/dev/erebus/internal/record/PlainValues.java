package dev.erebus.internal.record;

import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a job records the JDK's classes of single values, for code that has to agree with it. */
public final class PlainValues {
  private PlainValues() {}

  /** The type in the graph file, if it is a class of single values. */
  public static Optional<Object> typeOf(Class<?> type) {
    return ShapeAnalyzer.plainShapeOf(type).map(Shape::schema);
  }

  /** The string or number that is recorded for a value, or else the value itself. */
  public static @Nullable Object converted(Object value) {
    if (value instanceof Optional) {
      return ((Optional<?>) value).map(PlainValues::converted).orElse(null);
    }
    Optional<Conversion> conversion =
        value == null || value instanceof Number
            ? Optional.empty()
            : Conversion.of(value.getClass());
    return conversion.isPresent() ? conversion.get().convert.apply(value) : value;
  }

  /** The milliseconds of a value, if it is a date or time of that type of the graph file. */
  public static Optional<String> millisOf(Object value, String type) {
    return Arrays.stream(TimeClass.values())
        .filter(time -> time.schema.equals(type) && time.type.isInstance(value))
        .findFirst()
        .map(time -> time.digits(value));
  }
}
