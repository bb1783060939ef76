package dev.erebus.internal.record;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** An {@code Optional}, recorded as its content or as NULL. */
final class OptionalShape implements Shape {
  private static final long serialVersionUID = 1L;

  private final Shape content;

  private OptionalShape(Shape content) {
    this.content = content;
  }

  static Shape of(Shape content) {
    return content instanceof UnreadShape ? content : new OptionalShape(content);
  }

  @Override
  public Object schema() {
    return content.schema();
  }

  @Override
  public Map<String, Object> inJava() {
    return Map.of("is", "optional", "content", content.inJava());
  }

  @Override
  public int slotBits() {
    return content.slotBits();
  }

  @Override
  public Column newColumn(Layout layout) {
    return new ConvertingColumn(
        content.newColumn(layout), value -> ((Optional<?>) value).orElse(null));
  }

  @Override
  public Shape redact(String path, Set<String> paths, SecretKeys keys) {
    return of(content.redact(path, paths, keys));
  }
}
