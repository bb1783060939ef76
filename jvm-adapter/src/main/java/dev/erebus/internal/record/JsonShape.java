package dev.erebus.internal.record;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A value whose parts are known only once it is there, recorded as a {@link Tape}, or as JSON if
 * keys are redacted.
 */
final class JsonShape implements Shape {
  static final JsonShape ANY = new JsonShape(null, SecretKeys.NONE);
  static final JsonShape JACKSON = new JsonShape("jackson", SecretKeys.NONE);
  static final JsonShape AVRO = new JsonShape("avro", SecretKeys.NONE);

  private static final long serialVersionUID = 1L;

  private final @Nullable String library;
  private final SecretKeys blanked;

  private JsonShape(@Nullable String library, SecretKeys blanked) {
    this.library = library;
    this.blanked = blanked;
  }

  @Override
  public Object schema() {
    return "json";
  }

  @Override
  public Map<String, Object> inJava() {
    return library == null ? Map.of("is", "json") : Map.of("is", "json", "library", library);
  }

  @Override
  public int slotBits() {
    return LeafShape.STRING.slotBits();
  }

  @Override
  public Column newColumn(Layout layout) {
    return new ConvertingColumn(
        LeafShape.STRING.newColumn(layout),
        blanked.isEmpty() ? new Tape(Limits.STRING_CHARS)::of : new JsonText(blanked)::of);
  }

  @Override
  public Shape redact(String path, Set<String> paths, SecretKeys keys) {
    return new JsonShape(library, keys);
  }
}
