package dev.erebus.internal.record;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** A {@code java.util.Map}. */
final class MapShape implements Shape {
  private static final long serialVersionUID = 1L;

  private final Shape key;
  private final Shape value;

  MapShape(Shape key, Shape value) {
    this.key = key;
    this.value = value;
  }

  @Override
  public Object schema() {
    return List.of(key.schema(), value.schema());
  }

  @Override
  public Map<String, Object> inJava() {
    return Map.of("is", "map", "key", key.inJava(), "value", value.inJava());
  }

  @Override
  public int slotBits() {
    return Bitmap.SLOT_BITS + Offsets.SLOT_BITS;
  }

  @Override
  public Column newColumn(Layout layout) {
    return new MapColumn(layout, key, value);
  }

  @Override
  public Shape redact(String path, Redaction redaction) {
    return new MapShape(key.redact(path, redaction), value.redact(path, redaction));
  }

  @Override
  public void collectPaths(String path, Set<String> paths) {
    key.collectPaths(path, paths);
    value.collectPaths(path, paths);
  }
}
