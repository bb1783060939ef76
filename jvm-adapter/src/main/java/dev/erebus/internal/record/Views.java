package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;

/**
 * Shows an object as a map, a list or a plain value. Other libraries' classes are known by name.
 */
final class Views {
  static final Object UNKNOWN = new Object();

  /** One of Jackson's nodes, which is JSON already. */
  static final class Text {
    private final String json;
    private final Object node;

    Text(Object node) {
      this.json = node.toString();
      this.node = node;
    }

    /** As a map or a list of nodes, if it is an object or an array. */
    Object opened() {
      if ((Boolean) call(node, "isArray")) {
        List<Object> items = new ArrayList<>();
        ((Iterable<?>) node).forEach(items::add);
        return items;
      } else if (!(Boolean) call(node, "isObject")) {
        return UNKNOWN;
      }
      Map<Object, Object> fields = new LinkedHashMap<>();
      Iterator<?> values = ((Iterable<?>) node).iterator();
      ((Iterator<?>) call(node, "fieldNames"))
          .forEachRemaining(name -> fields.put(name, values.next()));
      return fields;
    }

    @Override
    public String toString() {
      return json;
    }
  }

  /** A value that JSON has no form for, in the engine's spelling of it. */
  static final class Exact {
    private final String json;

    Exact(Object type, Object digits) {
      this.json = "{\"$erebus." + type + "\":\"" + digits + "\"}";
    }

    @Override
    public String toString() {
      return json;
    }
  }

  private Views() {}

  static UnaryOperator<Object> of(Class<?> type) {
    Optional<Conversion> conversion = Conversion.of(type);
    Optional<TimeClass> time = TimeClass.of(type);
    if (time.isPresent()) {
      return value -> new Exact(time.get().schema, time.get().digits(value));
    } else if (conversion.filter(Conversion::isNumber).isPresent()) {
      return value -> new Exact(conversion.get().schema(), conversion.get().convert.apply(value));
    } else if (conversion.isPresent()) {
      return conversion.get().convert;
    } else if (type == Optional.class) {
      return value -> ((Optional<?>) value).orElse(null);
    } else if (type.isArray()) {
      return type == byte[].class
          ? value -> UNKNOWN
          : value -> list(Array.getLength(value), at -> Array.get(value, at));
    } else if (isRow(type)) {
      return value -> row((Row) value);
    } else if (isJsonNode(type)) {
      return Text::new;
    } else if (isAvroSymbol(type)) {
      return Object::toString;
    } else if (JavaType.descendsFrom(type, ".avro.generic.IndexedRecord")) {
      return Views::avro;
    } else if (JavaType.descendsFrom(type, "scala.Option")) {
      return value -> (Boolean) call(value, "isDefined") ? call(value, "get") : null;
    } else if (isScalaCollection(type)) {
      return Views::scala;
    }
    Map<String, MethodHandle> getters = new LinkedHashMap<>();
    if (Messages.isMessage(type)) {
      Messages.getters(type)
          .forEach(
              (name, getter) ->
                  getters.put(
                      name, Attribute.ofGetter(name, getter, UnreadShape.UNKNOWN).getter()));
    } else {
      ReadableFields.of(type)
          .forEach(
              field ->
                  getters.put(field.getName(), Attribute.of(field, UnreadShape.UNKNOWN).getter()));
    }
    return getters.isEmpty() ? value -> UNKNOWN : value -> read(getters, value);
  }

  /** It goes by name too, since translation outside a job has no Flink on its class path. */
  static boolean isRow(Class<?> type) {
    return type.getName().equals("org.apache.flink.types.Row");
  }

  static boolean isJsonNode(Class<?> type) {
    return JavaType.descendsFrom(type, ".databind.JsonNode");
  }

  static boolean isAvroSymbol(Class<?> type) {
    return JavaType.descendsFrom(type, ".avro.generic.GenericEnumSymbol");
  }

  /** Whether its attributes are not its Java fields, so that its view is needed to read one. */
  static boolean namesItsOwnFields(Class<?> type) {
    return isRow(type)
        || JavaType.descendsFrom(type, ".avro.generic.IndexedRecord")
        || Messages.isMessage(type);
  }

  /** Going through a lazy one would run the job's code. */
  static boolean isScalaCollection(Class<?> type) {
    return JavaType.descendsFrom(type, "scala.collection.Iterable")
        && !type.getName().matches(".*(Lazy|Stream|View).*");
  }

  private static Object read(Map<String, MethodHandle> getters, Object value) {
    Map<String, Object> fields = new LinkedHashMap<>();
    getters.forEach((name, getter) -> fields.put(name, read(getter, value)));
    return fields;
  }

  /** One attribute, which is unknown if its getter throws. */
  static Object read(MethodHandle getter, Object owner) {
    try {
      return getter.invoke(owner);
    } catch (OutOfMemoryError e) {
      throw e;
    } catch (Throwable unreadable) {
      return UNKNOWN;
    }
  }

  private static List<Object> list(int size, IntFunction<Object> item) {
    if (size > Limits.ATTRIBUTE_ELEMENTS) {
      throw UnreadableValue.INSTANCE;
    }
    return IntStream.range(0, size).mapToObj(item).collect(Collectors.toList());
  }

  private static Object row(Row row) {
    Map<String, Object> fields = new LinkedHashMap<>();
    Set<String> names = row.getFieldNames(true);
    if (names == null) {
      IntStream.range(0, row.getArity()).forEach(at -> fields.put("f" + at, row.getField(at)));
    } else {
      names.forEach(name -> fields.put(name, row.getField(name)));
    }
    return fields;
  }

  private static Object avro(Object record) {
    Map<Object, Object> fields = new LinkedHashMap<>();
    for (Object field : (List<?>) call(call(record, "getSchema"), "getFields")) {
      fields.put(call(field, "name"), call(record, "get", (Integer) call(field, "pos")));
    }
    return fields;
  }

  private static Object scala(Object collection) {
    Object iterator = call(collection, "iterator");
    List<Object> items = list((Integer) call(collection, "size"), unused -> call(iterator, "next"));
    if (!JavaType.descendsFrom(collection.getClass(), "scala.collection.Map")) {
      return items;
    }
    Map<Object, Object> entries = new LinkedHashMap<>();
    items.forEach(pair -> entries.put(call(pair, "_1"), call(pair, "_2")));
    return entries;
  }

  private static Object call(Object receiver, String name, Integer... position) {
    try {
      Method method =
          position.length == 0
              ? receiver.getClass().getMethod(name)
              : receiver.getClass().getMethod(name, int.class);
      method.setAccessible(true);
      return method.invoke(receiver, (Object[]) position);
    } catch (ReflectiveOperationException e) {
      throw UnreadableValue.INSTANCE;
    }
  }
}
