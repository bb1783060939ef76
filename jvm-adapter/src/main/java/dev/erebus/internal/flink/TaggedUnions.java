package dev.erebus.internal.flink;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Reads the wrapper that Flink puts round a join's tuples, whose class has moved in 2.0. */
public final class TaggedUnions {
  private static final MethodHandle LEFT = getter("getOne");
  private static final MethodHandle RIGHT = getter("getTwo");

  private TaggedUnions() {}

  /** 0 for the left input, 1 for the right. */
  public static int side(Object tagged) {
    return read(LEFT, tagged) != null ? 0 : 1;
  }

  public static Object value(Object tagged) {
    Object left = read(LEFT, tagged);
    return left != null ? left : read(RIGHT, tagged);
  }

  private static Object read(MethodHandle getter, Object tagged) {
    try {
      return (Object) getter.invokeExact(tagged);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static MethodHandle getter(String name) {
    try {
      return MethodHandles.publicLookup()
          .findVirtual(wrapperClass(), name, MethodType.methodType(Object.class))
          .asType(MethodType.methodType(Object.class, Object.class));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Class<?> wrapperClass() throws ClassNotFoundException {
    try {
      return Class.forName(
          "org.apache.flink.streaming.api.datastream.CoGroupedStreams$TaggedUnion");
    } catch (ClassNotFoundException onFlink2) {
      return Class.forName("org.apache.flink.util.TaggedUnion");
    }
  }
}
