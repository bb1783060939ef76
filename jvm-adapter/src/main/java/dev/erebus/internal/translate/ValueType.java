package dev.erebus.internal.translate;

import dev.erebus.internal.bridge.Input;
import dev.erebus.internal.record.RecordTypes;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The type that the graph gives to a tuple, or to a value inside one. */
public final class ValueType {
  enum Kind {
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    STRING,
    BIGINTEGER,
    DECIMAL,
    DURATION,
    INSTANT,
    DATETIME,
    DATE,
    TIME,
    LIST,
    MAP,
    OBJECT,
    JSON,
    UNREAD;

    /** Whether a value travels as its digits, or as the text of a date. */
    boolean isExact() {
      return compareTo(BIGINTEGER) >= 0 && compareTo(TIME) <= 0;
    }

    /** Its name in the graph file. */
    String spelling() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Its name in the enclosing object. */
  final String name;

  /** Where it is in the tuple, for messages; empty for the tuple itself. */
  final String path;

  final Kind kind;

  /** A list's element, a map's key and value, or an object's fields. */
  final List<ValueType> parts;

  private final Map<Class<?>, List<UnaryOperator<Object>>> getters = new ConcurrentHashMap<>();

  private ValueType(Input wire, String name, String path) {
    this.name = name;
    this.path = path;
    kind = wire.next(Kind.class);
    switch (kind) {
      case LIST:
        parts = List.of(content(wire));
        break;
      case MAP:
        parts = List.of(content(wire), content(wire));
        break;
      case OBJECT:
        parts = wire.nextList(() -> field(wire));
        break;
      default:
        parts = List.of();
    }
  }

  public static ValueType ofTuple(Input wire) {
    return new ValueType(wire, "", "");
  }

  /** One for each field of this object type. */
  List<UnaryOperator<Object>> gettersOf(Class<?> owner) {
    return getters.computeIfAbsent(
        owner,
        type -> parts.stream().map(part -> part.getterIn(type)).collect(Collectors.toList()));
  }

  IllegalArgumentException mismatch(Object value) {
    return new IllegalArgumentException(
        String.format(
            "%s has the type %s in the graph, which this %s does not fit",
            path, kind.spelling(), value.getClass().getTypeName()));
  }

  private UnaryOperator<Object> getterIn(Class<?> owner) {
    if (kind == Kind.UNREAD) {
      return tuple -> RecordTypes.UNKNOWN;
    }
    return RecordTypes.reader(owner, name).orElseThrow(() -> absentFrom(owner));
  }

  IllegalArgumentException absentFrom(Class<?> owner) {
    return new IllegalArgumentException(
        owner.getTypeName() + " has no field or getter for " + path);
  }

  private ValueType content(Input wire) {
    return new ValueType(wire, name, path + "[]");
  }

  private ValueType field(Input wire) {
    String field = wire.nextText();
    return new ValueType(wire, field, path.isEmpty() ? field : path + "." + field);
  }
}
