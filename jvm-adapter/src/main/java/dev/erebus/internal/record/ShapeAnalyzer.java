package dev.erebus.internal.record;

import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Works out the shape of a Java type, within the limits on depth and attributes. */
final class ShapeAnalyzer {
  private final Deque<JavaType> enclosing = new ArrayDeque<>();
  private int attributesLeft = Limits.ATTRIBUTES;

  private ShapeAnalyzer() {}

  static Shape analyze(JavaType tuple) {
    // An object's fields are the top-level attributes, but a bare collection is one itself.
    return new ShapeAnalyzer().shapeOf(tuple, isContainer(tuple.raw()) ? 1 : 0);
  }

  /** Of a class that is recorded as a single value. */
  private static Optional<Shape> plainShapeOf(Class<?> type) {
    return LeafShape.of(type)
        .map(Shape.class::cast)
        .or(() -> TimeClass.of(type).map(time -> new TimeShape(type, time)))
        .or(() -> Conversion.of(type).map(conversion -> new ConvertedShape(type, conversion)));
  }

  private Shape shapeOf(JavaType type, int depth) {
    Optional<Shape> plain = plainShapeOf(type.raw());
    if (plain.isPresent()) {
      return plain.get();
    }
    if (depth >= Limits.DEPTH || type.raw() == byte[].class) {
      return UnreadShape.UNKNOWN;
    }
    try {
      return isRecursion(type) ? UnreadShape.UNKNOWN : descend(type, depth + 1);
    } catch (RuntimeException | LinkageError e) {
      // Reflection fails on a class that mentions one missing from the class path.
      return UnreadShape.UNKNOWN;
    }
  }

  private Shape descend(JavaType type, int contentDepth) {
    enclosing.push(type);
    try {
      if (type.raw() == Optional.class) {
        return OptionalShape.of(shapeOf(type.argument(0), contentDepth));
      }
      return isContainer(type.raw()) ? container(type, contentDepth) : object(type, contentDepth);
    } finally {
      enclosing.pop();
    }
  }

  private Shape container(JavaType type, int contentDepth) {
    Class<?> raw = type.raw();
    if (raw.isArray()) {
      // A T[] is often an Object[] at run time, so only its elements' classes are checked.
      Class<?> array = raw.getComponentType().isPrimitive() ? raw : Object[].class;
      return new ListShape(array, shapeOf(type.argument(0), contentDepth));
    }
    if (Collection.class.isAssignableFrom(raw)) {
      JavaType element = type.as(Collection.class).argument(0);
      return new ListShape(Collection.class, shapeOf(element, contentDepth));
    }
    JavaType map = type.as(Map.class);
    return new MapShape(
        shapeOf(map.argument(0), contentDepth), shapeOf(map.argument(1), contentDepth));
  }

  private Shape object(JavaType type, int contentDepth) {
    Class<?> raw = type.raw();
    if (Views.isJsonNode(raw)) {
      return JsonShape.JACKSON;
    } else if (JavaType.descendsFrom(raw, ".avro.generic.IndexedRecord")
        && !JavaType.descendsFrom(raw, ".avro.specific.SpecificRecord")) {
      return JsonShape.AVRO;
    } else if (JavaType.descendsFrom(raw, "scala.Option")
        || Views.isScalaCollection(raw)
        || Views.isRow(raw) && !type.hasFieldHints()) {
      return JsonShape.ANY;
    }
    Map<Attribute, JavaType> parts = partsOf(type);
    if (parts.isEmpty()) {
      // Its subclasses have the fields.
      boolean isOpen =
          raw == Object.class
              || Modifier.isAbstract(raw.getModifiers()) && !ReadableFields.isBinary(raw);
      return isOpen ? JsonShape.ANY : UnreadShape.UNKNOWN;
    }
    // Siblings are counted before descending, so that one huge field cannot crowd out the rest.
    int admitted = Math.min(parts.size(), attributesLeft);
    if (admitted == 0) {
      return UnreadShape.UNKNOWN;
    }
    attributesLeft -= admitted;
    List<Attribute> attributes = new ArrayList<>();
    parts.forEach(
        (attribute, own) ->
            attributes.add(
                attributes.size() < admitted
                    ? attribute.withShape(shapeOf(own, contentDepth))
                    : attribute));
    return new ObjectShape(raw, attributes);
  }

  /** In order, and as yet unread. */
  private static Map<Attribute, JavaType> partsOf(JavaType type) {
    Map<Attribute, JavaType> parts = new LinkedHashMap<>();
    if (Views.isRow(type.raw())) {
      type.fieldHints()
          .forEach(
              (name, own) ->
                  parts.put(Attribute.ofRow(name, parts.size(), UnreadShape.UNKNOWN), own));
    } else if (Messages.isMessage(type.raw())) {
      Messages.getters(type.raw())
          .forEach(
              (name, getter) ->
                  parts.put(
                      Attribute.ofGetter(name, getter, UnreadShape.UNKNOWN),
                      type.resolve(getter.getGenericReturnType())));
    } else {
      ReadableFields.of(type.raw())
          .forEach(
              field -> parts.put(Attribute.of(field, UnreadShape.UNKNOWN), type.typeOf(field)));
    }
    return parts;
  }

  /** Only a user's class can close a cycle, and not where Flink has spelt out its fields. */
  private boolean isRecursion(JavaType type) {
    return !type.raw().isArray()
        && !ReadableFields.isFromJdk(type.raw())
        && !type.hasFieldHints()
        && enclosing.stream().anyMatch(type::isSameAs);
  }

  private static boolean isContainer(Class<?> type) {
    return type.isArray()
        || Collection.class.isAssignableFrom(type)
        || Map.class.isAssignableFrom(type);
  }
}
