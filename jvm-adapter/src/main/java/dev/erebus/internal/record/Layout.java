package dev.erebus.internal.record;

import java.util.ArrayList;
import java.util.List;

/** Hands out a writer's buffers while its columns are built, and remembers their order. */
final class Layout {
  /** The slots that every column starts with, for rows or for the elements of lists. */
  static final int INITIAL_SLOTS = 16;

  /** What a column's objects and method handles take, for each of its buffers. */
  private static final int OVERHEAD_BYTES = 256;

  private final List<Region> regions = new ArrayList<>();
  private final List<Dictionary> dictionaries = new ArrayList<>();
  private final List<HeldStrings> heldStrings = new ArrayList<>();
  private final Budget budget = new Budget();
  private final Footprint footprint;
  private final boolean isHolding;

  /**
   * Starts a layout with no columns. {@code isHolding} is for rows that are only ever copied to
   * another writer.
   */
  Layout(Footprint footprint, boolean isHolding) {
    this.footprint = footprint;
    this.isHolding = isHolding;
  }

  Budget budget() {
    return budget;
  }

  Region[] regions() {
    return regions.toArray(new Region[0]);
  }

  Dictionary[] dictionaries() {
    return dictionaries.toArray(new Dictionary[0]);
  }

  Region addBits(byte fill) {
    return add(Bitmap.bytesFor(INITIAL_SLOTS), fill);
  }

  Region addValues(int width) {
    return add(INITIAL_SLOTS * width, (byte) 0);
  }

  Region addOffsets() {
    return add(Offsets.bytesFor(INITIAL_SLOTS), (byte) 0);
  }

  Strings addStrings() {
    footprint.start(OVERHEAD_BYTES);
    if (isHolding) {
      HeldStrings held = new HeldStrings(footprint);
      heldStrings.add(held);
      return held;
    }
    Dictionary dictionary = new Dictionary(addValues(Integer.BYTES), new Offsets(this), footprint);
    dictionaries.add(dictionary);
    return dictionary;
  }

  /** Takes every buffer back to its first size. Only for a writer with no rows. */
  void shrink() {
    regions.forEach(Region::shrink);
    dictionaries.forEach(Dictionary::shrink);
    heldStrings.forEach(HeldStrings::shrink);
    footprint.shrink();
  }

  private Region add(int capacity, byte fill) {
    footprint.start(OVERHEAD_BYTES);
    Region region = new Region(footprint, capacity, fill);
    regions.add(region);
    return region;
  }
}
