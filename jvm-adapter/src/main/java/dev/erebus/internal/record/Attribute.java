package dev.erebus.internal.record;

import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;

/** A named part of an object, and the way to get at it. */
final class Attribute implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final Shape shape;

  /** The class that declares the field, or null when the attribute is the tuple itself. */
  private final Class<?> owner;

  private Attribute(String name, Shape shape, Class<?> owner) {
    this.name = name;
    this.shape = shape;
    this.owner = owner;
  }

  static Attribute of(Field field, Shape shape) {
    return new Attribute(field.getName(), shape, field.getDeclaringClass());
  }

  static Attribute wholeTuple(Shape shape) {
    return new Attribute("value", shape, null);
  }

  /** A field of {@link Details}. */
  static Attribute detail(String name, Shape shape) {
    return new Attribute(name, shape, Details.class);
  }

  String name() {
    return name;
  }

  Shape shape() {
    return shape;
  }

  Attribute withShape(Shape newShape) {
    return new Attribute(name, newShape, owner);
  }

  String pathBelow(String parentPath) {
    return parentPath.isEmpty() ? name : parentPath + '.' + name;
  }

  /** A handle from the enclosing {@code Object} to a primitive or an {@code Object}. */
  MethodHandle getter() {
    if (owner == null) {
      return MethodHandles.identity(Object.class);
    }
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      MethodHandle getter = MethodHandles.lookup().unreflectGetter(field);
      return getter.asType(getter.type().erase());
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      // A field that opened on the client may be closed here, and the schema is already published.
      return Handles.findStatic(
          Attribute.class, "refuse", MethodType.methodType(Object.class, Object.class));
    }
  }

  static Object refuse(Object enclosing) {
    throw UnreadableValue.INSTANCE;
  }
}
