package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;

/**
 * Builds the method handles that write columns. None is kept in a static field of a shared class,
 * where its caches could pin a job's class loader.
 */
final class Handles {
  /** The JIT stops inlining in a very large method, so wide objects are compiled in parts. */
  private static final int STEPS_PER_PART = 16;

  private Handles() {}

  /** The type {@code (value, int slot) void}. */
  static MethodType writerType(Class<?> value) {
    return MethodType.methodType(void.class, value, int.class);
  }

  static Class<?> boxed(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  /** A handle to a method of this package, bound to its receiver. */
  static MethodHandle bind(Object receiver, String name, MethodType type) {
    try {
      return MethodHandles.lookup().bind(receiver, name, type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  static MethodHandle findStatic(Class<?> owner, String name, MethodType type) {
    try {
      return MethodHandles.lookup().findStatic(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Has the column write a null itself, and {@code writer} an {@code Object} that is not null. */
  static MethodHandle orNull(Column column, MethodHandle writer) {
    MethodHandle isNull =
        findStatic(Objects.class, "isNull", MethodType.methodType(boolean.class, Object.class));
    MethodHandle writeNull =
        bind(column, "writeNull", MethodType.methodType(void.class, int.class));
    return MethodHandles.guardWithTest(
        isNull, MethodHandles.dropArguments(writeNull, 0, Object.class), writer);
  }

  /** Runs writers of the type {@code (Object, int) void} in order, on the same arguments. */
  static MethodHandle sequence(List<MethodHandle> steps) {
    if (steps.size() <= STEPS_PER_PART) {
      return inlined(steps);
    }
    MethodHandle[] parts = new MethodHandle[(steps.size() + STEPS_PER_PART - 1) / STEPS_PER_PART];
    for (int i = 0; i < parts.length; i++) {
      int from = i * STEPS_PER_PART;
      parts[i] = inlined(steps.subList(from, Math.min(from + STEPS_PER_PART, steps.size())));
    }
    MethodType type = writerType(Object.class).insertParameterTypes(0, MethodHandle[].class);
    return findStatic(Handles.class, "runParts", type).bindTo(parts);
  }

  static void runParts(MethodHandle[] parts, Object value, int slot) throws Throwable {
    for (MethodHandle part : parts) {
      part.invokeExact(value, slot);
    }
  }

  /** Composes a balanced tree, which keeps calls shallow. */
  private static MethodHandle inlined(List<MethodHandle> steps) {
    if (steps.size() <= 1) {
      return steps.isEmpty() ? MethodHandles.empty(writerType(Object.class)) : steps.get(0);
    }
    int middle = steps.size() / 2;
    return MethodHandles.foldArguments(
        inlined(steps.subList(middle, steps.size())), inlined(steps.subList(0, middle)));
  }
}
