package dev.erebus.internal.record;

import java.util.Map;

/** A string that makes its attribute unknown in a tuple where it shows a redacted key. */
final class ScreenedShape implements Shape {
  private static final long serialVersionUID = 1L;

  private final Shape text;
  private final SecretKeys keys;
  private final boolean isMapKey;

  ScreenedShape(Shape text, SecretKeys keys, boolean isMapKey) {
    this.text = text;
    this.keys = keys;
    this.isMapKey = isMapKey;
  }

  @Override
  public Object schema() {
    return text.schema();
  }

  @Override
  public Map<String, Object> inJava() {
    return text.inJava();
  }

  @Override
  public int slotBits() {
    return text.slotBits();
  }

  @Override
  public Column newColumn(Layout layout) {
    return new ConvertingColumn(text.newColumn(layout), this::screened);
  }

  static String shown(Object value) {
    return value instanceof Enum ? ((Enum<?>) value).name() : String.valueOf(value);
  }

  private Object screened(Object value) {
    String shown = shown(value);
    if (isMapKey ? keys.includes(shown) : keys.areQuotedIn(shown)) {
      throw UnreadableValue.INSTANCE;
    }
    return value;
  }
}
