package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;

/** Lists that are read from arrays, primitive ones without boxing. */
final class ArrayColumn extends RepeatedColumn {
  private final Class<?> arrayType;

  /** Has the type {@code (Object array, int index, int slot) void}. */
  private final MethodHandle copyElement;

  ArrayColumn(Layout layout, Class<?> arrayType, Shape element) {
    super(layout, element);
    this.arrayType = arrayType;
    MethodHandle copy =
        MethodHandles.collectArguments(
            child(0).writer(arrayType.getComponentType()),
            0,
            MethodHandles.arrayElementGetter(arrayType));
    this.copyElement = copy.asType(copy.type().erase());
  }

  @Override
  MethodHandle valueWriter() {
    return Handles.bind(this, "write", Handles.writerType(Object.class))
        .asType(Handles.writerType(arrayType));
  }

  void write(Object array, int slot) throws Throwable {
    int length = Array.getLength(array);
    int start = claim(slot, length);
    for (int i = 0; i < length; i++) {
      copyElement.invokeExact(array, i, start + i);
    }
  }
}
