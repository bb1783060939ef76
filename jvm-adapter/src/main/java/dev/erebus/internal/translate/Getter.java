package dev.erebus.internal.translate;

import static dev.erebus.internal.record.ReadableFields.isFromJdk;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Optional;

/** Reads one attribute of an object. */
interface Getter {
  /** Stands for a value that could not be read. */
  Object UNKNOWN = new Object();

  Getter UNREADABLE = owner -> UNKNOWN;

  Object read(Object owner) throws ReflectiveOperationException;

  default Object readOrUnknown(Object owner) {
    try {
      return read(owner);
    } catch (ReflectiveOperationException e) {
      return UNKNOWN;
    }
  }

  /** A field comes first, as in a job; else {@code name()}, {@code getName()} or the like. */
  static Optional<Getter> find(Class<?> type, String name) {
    try {
      Optional<Field> field = field(type, name);
      if (field.isPresent() && isOpen(field.get())) {
        return Optional.of(field.get()::get);
      }
      return method(type, name).or(() -> field.map(closed -> UNREADABLE));
    } catch (LinkageError e) {
      // Reflection fails on a class that mentions one missing from the class path.
      return Optional.of(UNREADABLE);
    }
  }

  private static boolean isOpen(Field field) {
    return !isFromJdk(field.getDeclaringClass()) && field.trySetAccessible();
  }

  private static Optional<Field> field(Class<?> type, String name) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Field field : owner.getDeclaredFields()) {
        if (field.getName().equals(name) && !Modifier.isStatic(field.getModifiers())) {
          return Optional.of(field);
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<Getter> method(Class<?> type, String name) {
    String capitalised =
        name.isEmpty() ? name : Character.toUpperCase(name.charAt(0)) + name.substring(1);
    for (String wanted : List.of(name, "get" + capitalised, "is" + capitalised)) {
      for (Method method : type.getMethods()) {
        if (method.getName().equals(wanted) && isGetter(method)) {
          return Optional.of(method.trySetAccessible() ? method::invoke : UNREADABLE);
        }
      }
    }
    return Optional.empty();
  }

  private static boolean isGetter(Method method) {
    return method.getParameterCount() == 0
        && method.getReturnType() != void.class
        && !Modifier.isStatic(method.getModifiers());
  }
}
