package dev.erebus.internal.record;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A class that has a {@link Conversion}. */
final class ConvertedShape implements Shape {
  private static final long serialVersionUID = 1L;

  private final Class<?> type;
  private final Conversion conversion;

  ConvertedShape(Class<?> type, Conversion conversion) {
    this.type = type;
    this.conversion = conversion;
  }

  @Override
  public Object schema() {
    return conversion == Conversion.ENUM && type.isEnum() ? enumSchema() : conversion.schema();
  }

  /** From the fields, since asking for the constants would run the class's initialiser. */
  private String enumSchema() {
    return Arrays.stream(type.getDeclaredFields())
        .filter(Field::isEnumConstant)
        .map(Field::getName)
        .collect(Collectors.joining(",", "enum(", ")"));
  }

  @Override
  public Map<String, Object> inJava() {
    boolean isOptional = type.getSimpleName().startsWith("Optional");
    return isOptional
        ? UnreadShape.UNKNOWN.inJava()
        : LeafShape.inJava(
            conversion == Conversion.TEXT ? CharSequence.class : type,
            conversion.schema(),
            conversion.isMutable());
  }

  @Override
  public int slotBits() {
    return conversion.recorded.slotBits();
  }

  @Override
  public Shape redact(String path, Set<String> paths, SecretKeys keys) {
    return conversion == Conversion.TEXT ? new ScreenedShape(this, keys, false) : this;
  }

  @Override
  public Column newColumn(Layout layout) {
    return new ConvertingColumn(conversion.recorded.newColumn(layout), conversion.convert);
  }
}
