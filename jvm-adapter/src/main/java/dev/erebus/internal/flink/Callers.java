package dev.erebus.internal.flink;

import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds an object that a calling method of Flink's is working on. The SQL planner has no listener,
 * and hands its typed plan to nobody, but has it in a variable while it configures the environment.
 * Nor is a job listener told of the environment that makes it.
 */
final class Callers {
  private static final int MOST_FRAMES = 60;

  private Callers() {}

  /**
   * The first variable of a class with that name, in the nearest caller of that name. The caller
   * must still have a use for it, or the JVM may have let it go.
   */
  static Optional<Object> variableOf(String method, String className) {
    Predicate<StackFrame> isIt =
        frame ->
            frame.getMethodName().equals(method)
                && frame.getClassName().startsWith("org.apache.flink.");
    if (StackWalker.getInstance().walk(frames -> frames.limit(MOST_FRAMES).noneMatch(isIt))) {
      return Optional.empty();
    }
    try {
      Class<?> live = Class.forName("java.lang.LiveStackFrame");
      StackWalker walker = (StackWalker) opened(live.getMethod("getStackWalker")).invoke();
      StackFrame frame = walker.walk(frames -> frames.filter(isIt).findFirst()).orElseThrow();
      return Stream.of((Object[]) opened(live.getMethod("getLocals")).invoke(frame))
          .filter(value -> value != null && Reflection.extendsFlinks(value, className))
          .findFirst();
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** Flink's own scripts open {@code java.lang}. A job that is started from an IDE may not. */
  private static MethodHandle opened(Method method) throws ReflectiveOperationException {
    if (method.trySetAccessible()) {
      return MethodHandles.lookup().unreflect(method);
    }
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Object unsafe = instance.get(null);
    Field trusted = Lookup.class.getDeclaredField("IMPL_LOOKUP");
    Object base = type.getMethod("staticFieldBase", Field.class).invoke(unsafe, trusted);
    Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, trusted);
    Object lookup =
        type.getMethod("getObject", Object.class, long.class).invoke(unsafe, base, offset);
    return ((Lookup) lookup).unreflect(method);
  }
}
