package dev.erebus.internal.record;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** A collection or an array. */
final class ListShape implements Shape {
  private static final long serialVersionUID = 1L;

  private final Class<?> container;
  private final Shape element;

  /** The container is {@code Collection}, {@code Object[]} or a primitive array class. */
  ListShape(Class<?> container, Shape element) {
    this.container = container;
    this.element = element;
  }

  @Override
  public Object schema() {
    return List.of(element.schema());
  }

  @Override
  public Map<String, Object> inJava() {
    return Map.of("is", "list", "element", element.inJava());
  }

  @Override
  public int slotBits() {
    return Bitmap.SLOT_BITS + Offsets.SLOT_BITS;
  }

  @Override
  public Column newColumn(Layout layout) {
    return container.isArray()
        ? new ArrayColumn(layout, container, element)
        : new CollectionColumn(layout, element);
  }

  @Override
  public Shape redact(String path, Set<String> paths, SecretKeys keys) {
    return new ListShape(container, element.redact(path, paths, keys));
  }
}
