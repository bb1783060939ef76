package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;

/** A column that starts with a validity bitmap. */
abstract class NullableColumn implements Column {
  private final Bitmap validity;

  NullableColumn(Layout layout) {
    this.validity = new Bitmap(layout, true);
  }

  /** A handle {@code (V, int slot) void} for values that are not null, V being what it accepts. */
  abstract MethodHandle valueWriter();

  /** As {@link #copy}, for a value that is not null. */
  abstract void copyValue(Column held, int heldSlot, int slot);

  /** As {@link #isSame}, for values that are not null. */
  abstract boolean isSameValue(int slot, int other);

  @Override
  public final boolean isSame(int slot, int other) {
    boolean isNull = validity.isFlipped(slot);
    return isNull == validity.isFlipped(other) && (isNull || isSameValue(slot, other));
  }

  @Override
  public final void copy(Column held, int heldSlot, int slot) {
    if (((NullableColumn) held).validity.isFlipped(heldSlot)) {
      writeNull(slot);
    } else {
      copyValue(held, heldSlot, slot);
    }
  }

  @Override
  public final MethodHandle writer(Class<?> source) {
    MethodHandle value = valueWriter();
    if (source.isPrimitive()) {
      return value.asType(Handles.writerType(source));
    }
    // Casting to the box first refuses a wrong class of number, where unboxing would widen it.
    MethodHandle checked =
        value
            .asType(Handles.writerType(Handles.boxed(value.type().parameterType(0))))
            .asType(Handles.writerType(Object.class));
    return Handles.orNull(this, checked);
  }

  @Override
  public void writeNull(int slot) {
    validity.flip(slot);
  }

  @Override
  public void reserve(int slots) {
    validity.reserve(slots);
  }

  @Override
  public void rewind(int slot) {
    validity.rewind(slot);
  }
}
