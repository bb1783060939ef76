package dev.erebus.internal.record;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the fields that make up an object's value. */
public final class ReadableFields {
  /** Packages whose classes' fields are bookkeeping or bytes, rather than attributes. */
  private static final List<String> OPAQUE_PACKAGES =
      List.of(
          "org.apache.flink.types.",
          "org.apache.flink.table.data.",
          "com.google.protobuf.",
          "org.apache.avro.generic.",
          "scala.collection.");

  private ReadableFields() {}

  /** In declaration order, superclass first; empty if the class cannot be read field by field. */
  static List<Field> of(Class<?> type) {
    Deque<Class<?>> lineage = new ArrayDeque<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      lineage.addFirst(owner);
    }
    Map<String, Field> fields = new LinkedHashMap<>();
    for (Class<?> owner : lineage) {
      for (Field field : owner.getDeclaredFields()) {
        if (Modifier.isStatic(field.getModifiers())) {
          continue;
        }
        if (isOpaque(owner)) {
          return List.of();
        }
        if (Modifier.isTransient(field.getModifiers()) || field.isSynthetic()) {
          continue;
        }
        if (!field.trySetAccessible()) {
          return List.of();
        }
        // As in Java code, a subclass's field hides an inherited one of the same name.
        fields.put(field.getName(), field);
      }
    }
    return List.copyOf(fields.values());
  }

  /** Whether none of its subclasses can be read either. */
  static boolean isBinary(Class<?> type) {
    return type == ByteBuffer.class
        || OPAQUE_PACKAGES.stream().anyMatch(type.getName()::startsWith);
  }

  public static boolean isFromJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader == ClassLoader.getPlatformClassLoader();
  }

  /** The JDK's classes count even where they would open, so that JVM flags change no schema. */
  private static boolean isOpaque(Class<?> type) {
    return isFromJdk(type) || isBinary(type);
  }
}
