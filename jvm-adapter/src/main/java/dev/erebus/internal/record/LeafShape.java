package dev.erebus.internal.record;

import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A Java type that is recorded as a single value. A new one needs a constant here, and an overload
 * of {@code write} for it in the column that stores it.
 */
enum LeafShape implements Shape {
  BOOLEAN(boolean.class, Storage.BOOLEAN),
  BYTE(byte.class, Storage.INT),
  SHORT(short.class, Storage.INT),
  INT(int.class, Storage.INT),
  LONG(long.class, Storage.LONG),
  FLOAT(float.class, Storage.FLOAT),
  DOUBLE(double.class, Storage.DOUBLE),
  CHAR(char.class, Storage.STRING),
  STRING(String.class, Storage.STRING);

  private enum Storage {
    BOOLEAN("boolean", 1),
    INT("int", Integer.SIZE),
    LONG("long", Long.SIZE),
    FLOAT("float", Float.SIZE),
    DOUBLE("double", Double.SIZE),
    STRING("string", Integer.SIZE);

    final String schemaName;
    final int bits;

    Storage(String schemaName, int bits) {
      this.schemaName = schemaName;
      this.bits = bits;
    }
  }

  private final Class<?> javaType;
  private final Storage storage;

  LeafShape(Class<?> javaType, Storage storage) {
    this.javaType = javaType;
    this.storage = storage;
  }

  static Optional<LeafShape> of(Class<?> type) {
    for (LeafShape leaf : values()) {
      if (Handles.boxed(leaf.javaType).isAssignableFrom(Handles.boxed(type))) {
        return Optional.of(leaf);
      }
    }
    return Optional.empty();
  }

  @Override
  public Object schema() {
    return storage.schemaName;
  }

  @Override
  public Map<String, Object> inJava() {
    return inJava(Handles.boxed(javaType), schema(), false);
  }

  /** For any class that is recorded as a single value, of that type in the graph file. */
  static Map<String, Object> inJava(Class<?> type, Object schema, boolean isMutable) {
    return Map.of(
        "is",
        "leaf",
        "class",
        JavaType.binaryName(type),
        "recorded",
        schema,
        "is_mutable",
        isMutable);
  }

  @Override
  public int slotBits() {
    return Bitmap.SLOT_BITS + storage.bits;
  }

  @Override
  public Shape redact(String path, Set<String> paths, SecretKeys keys) {
    return this == STRING ? new ScreenedShape(this, keys, false) : this;
  }

  @Override
  public Column newColumn(Layout layout) {
    switch (storage) {
      case BOOLEAN:
        return new BooleanColumn(layout);
      case STRING:
        return new StringColumn(layout, javaType, Limits.STRING_CHARS);
      default:
        return new NumberColumn(layout, javaType, storage.bits / Byte.SIZE);
    }
  }
}
