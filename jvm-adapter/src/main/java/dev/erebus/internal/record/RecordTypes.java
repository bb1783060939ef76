package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Types and single values as a job records them, for translation outside one. It needs no Flink.
 */
public final class RecordTypes {
  /** Stands for a value that could not be read. */
  public static final Object UNKNOWN = Views.UNKNOWN;

  /** What a reader gives for a row or a generic record that has no such field. */
  public static final Object ABSENT = new Object();

  private RecordTypes() {}

  /** A Java type as the graph file spells it. */
  public static Object spell(Type type) {
    return ShapeAnalyzer.analyze(JavaType.OBJECT.resolve(type)).schema();
  }

  /** An enum as its name, an option as its content, a Scala collection as Java's, and the like. */
  public static @Nullable Object plain(@Nullable Object value) {
    if (value == null || value instanceof Number) {
      return value;
    }
    Class<?> type = value.getClass();
    if (type == Optional.class || JavaType.descendsFrom(type, "scala.Option")) {
      return plain(Views.of(type).apply(value));
    }
    boolean isConverted =
        Conversion.of(type).isPresent()
            || Views.isScalaCollection(type)
            || Views.isAvroSymbol(type);
    return isConverted ? Views.of(type).apply(value) : value;
  }

  /** Whether it is a tree of JSON, whose parts have no Java types. */
  public static boolean isJson(Object value) {
    return Views.isJsonNode(value.getClass());
  }

  /** The fields of such a tree, each a tree itself. It has none unless it is an object. */
  public static Map<?, ?> fieldsOfJson(Object node) {
    Object opened = new Views.Text(node).opened();
    return opened instanceof Map ? (Map<?, ?>) opened : Map.of();
  }

  /** Any value as JSON. It throws if that is longer than a job would record. */
  public static String json(Object value) {
    return new JsonText(SecretKeys.NONE).of(value);
  }

  /** The milliseconds of a value, if it is a date or time of that type of the graph file. */
  public static Optional<String> millisOf(Object value, String type) {
    return Arrays.stream(TimeClass.values())
        .filter(time -> time.schema.equals(type) && time.type.isInstance(value))
        .findFirst()
        .map(time -> time.digits(value));
  }

  /**
   * What reads one attribute of a class's objects: as a job does, or else by a public {@code
   * name()}, {@code getName()} or {@code isName()}. It is empty if the class has no such attribute.
   */
  public static Optional<UnaryOperator<Object>> reader(Class<?> type, String name) {
    if (Views.namesItsOwnFields(type)) {
      UnaryOperator<Object> view = Views.of(type);
      return Optional.of(owner -> entry((Map<?, ?>) view.apply(owner), name));
    }
    try {
      Optional<Field> field =
          Stream.<Class<?>>iterate(type, own -> own != null, Class::getSuperclass)
              .flatMap(own -> Stream.of(own.getDeclaredFields()))
              .filter(own -> own.getName().equals(name) && !Modifier.isStatic(own.getModifiers()))
              .findFirst();
      return field
          .filter(
              own -> !ReadableFields.isFromJdk(own.getDeclaringClass()) && own.trySetAccessible())
          .map(own -> Attribute.of(own, UnreadShape.UNKNOWN))
          .or(
              () ->
                  getter(type, name).map(own -> Attribute.ofGetter(name, own, UnreadShape.UNKNOWN)))
          .map(attribute -> reader(attribute.getter()))
          .or(() -> field.map(closed -> owner -> UNKNOWN));
    } catch (LinkageError e) {
      // Reflection fails on a class that mentions one missing from the class path.
      return Optional.of(owner -> UNKNOWN);
    }
  }

  private static UnaryOperator<Object> reader(MethodHandle getter) {
    return owner -> Views.read(getter, owner);
  }

  private static @Nullable Object entry(Map<?, ?> fields, String name) {
    return fields.containsKey(name) ? fields.get(name) : ABSENT;
  }

  private static Optional<Method> getter(Class<?> type, String name) {
    String capitalised =
        name.isEmpty() ? name : Character.toUpperCase(name.charAt(0)) + name.substring(1);
    return Stream.of(name, "get" + capitalised, "is" + capitalised)
        .flatMap(wanted -> Stream.of(type.getMethods()).filter(own -> own.getName().equals(wanted)))
        .filter(own -> own.getParameterCount() == 0 && own.getReturnType() != void.class)
        .filter(own -> !Modifier.isStatic(own.getModifiers()))
        .findFirst();
  }
}
