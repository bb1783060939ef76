package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Another column, whose values pass through a function first, unless they are null. */
final class ConvertingColumn implements Column {
  private final Column column;
  private final UnaryOperator<Object> convert;

  ConvertingColumn(Column column, UnaryOperator<Object> convert) {
    this.column = column;
    this.convert = convert;
  }

  @Override
  public MethodHandle writer(Class<?> source) {
    MethodHandle converted =
        Handles.findStatic(
            ConvertingColumn.class,
            "converted",
            MethodType.methodType(Object.class, UnaryOperator.class, Object.class));
    return MethodHandles.filterArguments(column.writer(Object.class), 0, converted.bindTo(convert))
        .asType(Handles.writerType(source));
  }

  static @Nullable Object converted(UnaryOperator<Object> convert, Object value) {
    return value == null ? null : convert.apply(value);
  }

  @Override
  public void writeNull(int slot) {
    column.writeNull(slot);
  }

  @Override
  public void copy(Column held, int heldSlot, int slot) {
    column.copy(((ConvertingColumn) held).column, heldSlot, slot);
  }

  @Override
  public boolean isSame(int slot, int other) {
    return column.isSame(slot, other);
  }

  @Override
  public void reserve(int slots) {
    column.reserve(slots);
  }

  @Override
  public void rewind(int slot) {
    column.rewind(slot);
  }
}
