package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Stands in for elements, keys or values that are counted but not recorded. */
final class UnreadColumn implements Column {
  @Override
  public MethodHandle writer(Class<?> source) {
    return MethodHandles.empty(Handles.writerType(source));
  }

  @Override
  public void writeNull(int slot) {}

  @Override
  public void copy(Column held, int heldSlot, int slot) {}

  @Override
  public boolean isSame(int slot, int other) {
    return true;
  }

  @Override
  public void reserve(int slots) {}

  @Override
  public void rewind(int slot) {}
}
