package dev.erebus.internal.record;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A class that is recorded field by field. */
final class ObjectShape implements Shape {
  private static final long serialVersionUID = 1L;

  private final Class<?> type;
  private final Attribute[] attributes;

  ObjectShape(Class<?> type, List<Attribute> attributes) {
    this.type = type;
    this.attributes = attributes.toArray(new Attribute[0]);
  }

  Class<?> type() {
    return type;
  }

  Attribute onlyAttribute() {
    return attributes[0];
  }

  /** The attributes that are neither unknown nor redacted. */
  List<Attribute> recordedAttributes() {
    List<Attribute> recorded = new ArrayList<>(List.of(attributes));
    recorded.removeIf(attribute -> attribute.shape() instanceof UnreadShape);
    return recorded;
  }

  @Override
  public Map<String, Object> schema() {
    Map<String, Object> schema = new LinkedHashMap<>();
    for (Attribute attribute : attributes) {
      schema.put(attribute.name(), attribute.shape().schema());
    }
    return schema;
  }

  @Override
  public Map<String, Object> inJava() {
    return Map.of(
        "is",
        "object",
        "class",
        JavaType.binaryName(type),
        "attributes",
        Arrays.stream(attributes).map(Attribute::inJava).collect(Collectors.toList()));
  }

  @Override
  public int slotBits() {
    int bits = Bitmap.SLOT_BITS;
    for (Attribute attribute : attributes) {
      bits += attribute.shape().slotBits();
    }
    return bits;
  }

  @Override
  public Column newColumn(Layout layout) {
    return new ObjectColumn(layout, this);
  }

  @Override
  public ObjectShape redact(String path, Set<String> paths, SecretKeys keys) {
    List<Attribute> result = new ArrayList<>();
    for (Attribute attribute : attributes) {
      String attributePath = attribute.pathBelow(path);
      result.add(
          attribute.withShape(
              paths.contains(attributePath)
                  ? UnreadShape.REDACTED
                  : attribute.shape().redact(attributePath, paths, keys)));
    }
    return new ObjectShape(type, result);
  }
}
