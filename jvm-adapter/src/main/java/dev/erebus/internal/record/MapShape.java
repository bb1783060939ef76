package dev.erebus.internal.record;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A {@code java.util.Map}. If its values may be of any class, as those of parsed JSON are, it is
 * recorded whole, as the {@link Tape} of a list in which keys and values alternate.
 */
final class MapShape implements Shape {
  private static final long serialVersionUID = 1L;

  private final Shape key;
  private final Shape value;
  private final SecretKeys secrets;

  MapShape(Shape key, Shape value) {
    this(key, value, SecretKeys.NONE);
  }

  private MapShape(Shape key, Shape value, SecretKeys secrets) {
    this.secrets = secrets;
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
    return isWhole() ? LeafShape.STRING.slotBits() : Bitmap.SLOT_BITS + Offsets.SLOT_BITS;
  }

  @Override
  public Column newColumn(Layout layout) {
    if (!isWhole()) {
      return new MapColumn(layout, key, value);
    }
    Column text = new StringColumn(layout, String.class, Limits.ATTRIBUTE_BYTES);
    if (secrets.isEmpty()) {
      return new ConvertingColumn(text, new Tape(Limits.ATTRIBUTE_BYTES)::ofEntries);
    }
    JsonText json = new JsonText(secrets);
    return new ConvertingColumn(text, map -> json.of(screenedEntries((Map<?, ?>) map)));
  }

  /** The engine's {@code Type::is_taped} goes by the same rule. */
  private boolean isWhole() {
    return value.schema().equals("json") && List.of("string", "json").contains(key.schema());
  }

  private List<Object> screenedEntries(Map<?, ?> map) {
    List<Object> parts = new ArrayList<>();
    map.forEach(
        (name, content) -> {
          if (secrets.includes(ScreenedShape.shown(name))) {
            throw UnreadableValue.INSTANCE;
          }
          parts.add(name);
          parts.add(content);
        });
    return parts;
  }

  @Override
  public Shape redact(String path, Set<String> paths, SecretKeys keys) {
    Shape own = key.redact(path, paths, keys);
    boolean isName = own.schema().toString().matches("string|json|uuid|enum\\(.*");
    return new MapShape(
        isName ? new ScreenedShape(own, keys, true) : own, value.redact(path, paths, keys), keys);
  }
}
