package dev.erebus.internal.record;

import java.util.ArrayList;
import java.util.List;

/** Hands out a batch's buffers while its columns are built, and remembers their order. */
final class Layout {
  private static final int INITIAL_ELEMENTS = 64;
  private static final int INITIAL_TEXT_BYTES = 256;

  private final List<Region> regions;
  private final Budget budget;
  private final int slots;
  private final boolean growable;

  /** A layout for columns with one slot a row, whose slots never have to grow. */
  Layout(int rows, Budget budget) {
    this(new ArrayList<>(), budget, rows, false);
  }

  private Layout(List<Region> regions, Budget budget, int slots, boolean growable) {
    this.regions = regions;
    this.budget = budget;
    this.slots = slots;
    this.growable = growable;
  }

  /** The same layout, for the columns inside a list or a map. */
  Layout forElements() {
    return new Layout(regions, budget, INITIAL_ELEMENTS, true);
  }

  Budget budget() {
    return budget;
  }

  Region[] regions() {
    return regions.toArray(new Region[0]);
  }

  Region addBits(byte fill) {
    return add(new Region(Bitmap.bytesFor(slots), growable, fill));
  }

  Region addValues(int width) {
    return add(new Region(slots * width, growable, (byte) 0));
  }

  Region addOffsets() {
    return add(new Region(Offsets.bytesFor(slots), growable, (byte) 0));
  }

  Region addText() {
    return add(new Region(INITIAL_TEXT_BYTES, true, (byte) 0));
  }

  private Region add(Region region) {
    regions.add(region);
    return region;
  }
}
