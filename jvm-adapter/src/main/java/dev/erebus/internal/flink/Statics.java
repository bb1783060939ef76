package dev.erebus.internal.flink;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.function.BiConsumer;
import org.apache.flink.core.memory.MemoryUtils;

/**
 * Reads a class's static fields without initialising it. Plain reflection would run the static
 * initialiser of a class that the job has not used, and that may connect to a database or throw.
 */
final class Statics {
  private Statics() {}

  /** Gives the name and the value of each that holds an object. */
  static void forEach(Class<?> type, BiConsumer<String, Object> action)
      throws ReflectiveOperationException {
    Object unsafe = Reflection.getStatic(MemoryUtils.class, "UNSAFE");
    Class<?> methods = unsafe.getClass();
    for (Field field : type.getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
        Object base = methods.getMethod("staticFieldBase", Field.class).invoke(unsafe, field);
        Object offset = methods.getMethod("staticFieldOffset", Field.class).invoke(unsafe, field);
        action.accept(
            field.getName(),
            methods.getMethod("getObject", Object.class, long.class).invoke(unsafe, base, offset));
      }
    }
  }
}
