package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;

/** Dates or times, as a column of seconds and then one of nanoseconds. */
final class TimeColumn implements Column {
  private final TimeClass time;
  private final Column seconds;
  private final Column nanos;

  TimeColumn(Layout layout, TimeClass time) {
    this.time = time;
    this.seconds = LeafShape.LONG.newColumn(layout);
    this.nanos = LeafShape.INT.newColumn(layout);
  }

  @Override
  public MethodHandle writer(Class<?> source) {
    MethodHandle write =
        Handles.sequence(
            List.of(
                writerOfPart(seconds, long.class, ToLongFunction.class, time.seconds),
                writerOfPart(nanos, int.class, ToIntFunction.class, time.nanos)));
    return Handles.orNull(this, write).asType(Handles.writerType(source));
  }

  private static <F> MethodHandle writerOfPart(
      Column column, Class<?> number, Class<F> kind, F function) {
    MethodHandle part =
        Handles.findStatic(
            TimeColumn.class, number + "Part", MethodType.methodType(number, kind, Object.class));
    return MethodHandles.filterArguments(column.writer(number), 0, part.bindTo(function));
  }

  static long longPart(ToLongFunction<Object> function, Object value) {
    return function.applyAsLong(value);
  }

  static int intPart(ToIntFunction<Object> function, Object value) {
    return function.applyAsInt(value);
  }

  @Override
  public void writeNull(int slot) {
    seconds.writeNull(slot);
    nanos.writeNull(slot);
  }

  @Override
  public void copy(Column held, int heldSlot, int slot) {
    seconds.copy(((TimeColumn) held).seconds, heldSlot, slot);
    nanos.copy(((TimeColumn) held).nanos, heldSlot, slot);
  }

  @Override
  public boolean isSame(int slot, int other) {
    return seconds.isSame(slot, other) && nanos.isSame(slot, other);
  }

  @Override
  public void reserve(int slots) {
    seconds.reserve(slots);
    nanos.reserve(slots);
  }

  @Override
  public void rewind(int slot) {
    seconds.rewind(slot);
    nanos.rewind(slot);
  }
}
