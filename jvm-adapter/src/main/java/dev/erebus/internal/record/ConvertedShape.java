package dev.erebus.internal.record;

import java.util.Map;
import java.util.Set;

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
    return conversion.schema();
  }

  @Override
  public Map<String, Object> inJava() {
    boolean isOptional = type.getSimpleName().startsWith("Optional");
    return isOptional
        ? UnreadShape.UNKNOWN.inJava()
        : LeafShape.inJava(
            conversion == Conversion.TEXT ? CharSequence.class : type,
            schema(),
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
