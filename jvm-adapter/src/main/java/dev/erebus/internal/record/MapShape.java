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
  public Shape redact(String path, Set<String> paths, SecretKeys keys) {
    Shape own = key.redact(path, paths, keys);
    boolean isName = own.schema().toString().matches("string|json|uuid|enum\\(.*");
    return new MapShape(
        isName ? new ScreenedShape(own, keys, true) : own, value.redact(path, paths, keys));
  }
}
