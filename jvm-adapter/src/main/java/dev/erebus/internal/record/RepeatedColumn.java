package dev.erebus.internal.record;

/** A column whose slots each hold a run of its children's slots: a list or a map. */
abstract class RepeatedColumn extends NullableColumn {
  private final Budget budget;
  private final Offsets offsets;
  private final Column[] children;
  private final int elementBits;

  RepeatedColumn(Layout layout, Shape... childShapes) {
    super(layout);
    this.budget = layout.budget();
    this.offsets = new Offsets(layout);
    this.children = new Column[childShapes.length];
    int bits = 0;
    for (int i = 0; i < children.length; i++) {
      children[i] = childShapes[i].newColumn(layout);
      bits += childShapes[i].slotBits();
    }
    this.elementBits = bits;
  }

  final Column child(int index) {
    return children[index];
  }

  /** Gives a slot {@code count} child slots, all to be written next, and returns the first. */
  final int claim(int slot, int count) {
    budget.chargeElements(count, elementBits);
    int start = offsets.start(slot);
    for (Column child : children) {
      child.reserve(start + count);
    }
    offsets.setEnd(slot, start + count);
    return start;
  }

  @Override
  final void copyValue(Column held, int heldSlot, int slot) {
    RepeatedColumn from = (RepeatedColumn) held;
    int heldStart = from.offsets.start(heldSlot);
    int count = from.offsets.length(heldSlot);
    int start = claim(slot, count);
    for (int child = 0; child < children.length; child++) {
      for (int i = 0; i < count; i++) {
        children[child].copy(from.children[child], heldStart + i, start + i);
      }
    }
  }

  @Override
  final boolean isSameValue(int slot, int other) {
    int count = offsets.length(slot);
    boolean isSame = count == offsets.length(other);
    for (Column child : children) {
      for (int i = 0; isSame && i < count; i++) {
        isSame = child.isSame(offsets.start(slot) + i, offsets.start(other) + i);
      }
    }
    return isSame;
  }

  @Override
  public final void writeNull(int slot) {
    super.writeNull(slot);
    offsets.setEmpty(slot);
  }

  @Override
  public final void reserve(int slots) {
    super.reserve(slots);
    offsets.reserve(slots);
  }

  @Override
  public final void rewind(int slot) {
    super.rewind(slot);
    for (Column child : children) {
      child.rewind(offsets.start(slot));
    }
  }
}
