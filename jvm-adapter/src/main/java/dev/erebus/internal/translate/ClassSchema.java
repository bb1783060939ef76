package dev.erebus.internal.translate;

import static dev.erebus.internal.record.ReadableFields.isFromJdk;

import dev.erebus.internal.record.PlainValues;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Spells a Java type as the graph file does. What it has no word for is {@code "unknown"}. */
public final class ClassSchema {
  private static final String UNKNOWN = "unknown";
  private static final int MAX_DEPTH = 8;

  private final Set<Class<?>> enclosing = new HashSet<>();

  private ClassSchema() {}

  public static Object typeOf(Type type) {
    return new ClassSchema().spell(type, 1);
  }

  /** A class's fields, or the one attribute {@code value} if it has none of its own. */
  public static Map<?, ?> attributesOf(Class<?> tuple) {
    Object type = new ClassSchema().spell(tuple, 0);
    return type instanceof Map ? (Map<?, ?>) type : Map.of("value", type);
  }

  private Object spell(Type type, int depth) {
    if (type instanceof ParameterizedType) {
      return generic((ParameterizedType) type, depth);
    }
    if (!(type instanceof Class)) {
      return UNKNOWN;
    }
    Class<?> raw = (Class<?>) type;
    Optional<Object> plain = PlainValues.typeOf(raw);
    if (plain.isPresent()) {
      return plain.get();
    }
    if (depth >= MAX_DEPTH || raw == byte[].class) {
      return UNKNOWN;
    }
    return raw.isArray() ? List.of(spell(raw.getComponentType(), depth + 1)) : object(raw, depth);
  }

  /** Only the JDK's collections are sure to have their content as their type arguments. */
  private Object generic(ParameterizedType type, int depth) {
    Class<?> raw = (Class<?>) type.getRawType();
    Type[] arguments = type.getActualTypeArguments();
    if (raw == Optional.class) {
      return spell(arguments[0], depth + 1);
    }
    if (isFromJdk(raw) && Collection.class.isAssignableFrom(raw)) {
      return List.of(spell(arguments[0], depth + 1));
    }
    if (isFromJdk(raw) && Map.class.isAssignableFrom(raw)) {
      return List.of(spell(arguments[0], depth + 1), spell(arguments[1], depth + 1));
    }
    return spell(raw, depth);
  }

  private Object object(Class<?> type, int depth) {
    boolean isContainer =
        Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    if (isContainer || !enclosing.add(type)) {
      return UNKNOWN;
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    addFields(type, depth, fields);
    enclosing.remove(type);
    return fields.isEmpty() ? UNKNOWN : fields;
  }

  private void addFields(Class<?> owner, int depth, Map<String, Object> fields) {
    if (owner == null || isFromJdk(owner)) {
      return;
    }
    addFields(owner.getSuperclass(), depth, fields);
    for (Field field : owner.getDeclaredFields()) {
      int modifiers = field.getModifiers();
      if (!Modifier.isStatic(modifiers)
          && !Modifier.isTransient(modifiers)
          && !field.isSynthetic()) {
        fields.put(field.getName(), spell(field.getGenericType(), depth + 1));
      }
    }
  }
}
