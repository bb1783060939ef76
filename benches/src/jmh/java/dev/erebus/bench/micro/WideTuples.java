package dev.erebus.bench.micro;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.Random;

/** Tuples of 2, 4, 8 and 16 long attributes, named from a1 on. */
public final class WideTuples {
  static final Map<Integer, Class<?>> BY_WIDTH =
      Map.of(2, Two.class, 4, Four.class, 8, Eight.class, 16, Sixteen.class);

  private WideTuples() {}

  /** Every attribute is positive. */
  static Object random(int width, Random random) throws ReflectiveOperationException {
    Object tuple = BY_WIDTH.get(width).getConstructor().newInstance();
    for (Field field : tuple.getClass().getFields()) {
      field.setLong(tuple, 1 + random.nextInt(1000));
    }
    return tuple;
  }

  public static class Two {
    public long a1, a2;
  }

  public static class Four extends Two {
    public long a3, a4;
  }

  public static class Eight extends Four {
    public long a5, a6, a7, a8;
  }

  public static class Sixteen extends Eight {
    public long a9, a10, a11, a12, a13, a14, a15, a16;
  }
}
