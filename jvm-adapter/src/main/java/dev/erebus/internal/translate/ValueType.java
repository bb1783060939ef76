package dev.erebus.internal.translate;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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

  private final Map<Class<?>, List<Getter>> getters = new ConcurrentHashMap<>();

  private ValueType(WireReader wire, String name, String path) {
    this.name = name;
    this.path = path;
    kind = Kind.valueOf(wire.text());
    switch (kind) {
      case LIST:
        parts = List.of(content(wire));
        break;
      case MAP:
        parts = List.of(content(wire), content(wire));
        break;
      case OBJECT:
        parts = wire.list(() -> field(wire));
        break;
      default:
        parts = List.of();
    }
  }

  public static ValueType ofTuple(WireReader wire) {
    return new ValueType(wire, "", "");
  }

  /** One for each field of this object type. */
  List<Getter> gettersOf(Class<?> owner) {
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

  private Getter getterIn(Class<?> owner) {
    if (kind == Kind.UNREAD) {
      return Getter.UNREADABLE;
    }
    return Getter.find(owner, name)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    owner.getTypeName() + " has no field or getter for the attribute " + path));
  }

  private ValueType content(WireReader wire) {
    return new ValueType(wire, name, path + "[]");
  }

  private ValueType field(WireReader wire) {
    String field = wire.text();
    return new ValueType(wire, field, path.isEmpty() ? field : path + "." + field);
  }
}
