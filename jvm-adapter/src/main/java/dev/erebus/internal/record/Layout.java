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

  /** Once all the columns have been built. */
  Buffers buffers() {
    return new Buffers(regions, dictionaries);
  }

  Region.Bits addBits(byte fill) {
    return add(new Region.Bits(footprint, Bitmap.bytesFor(INITIAL_SLOTS), fill));
  }

  Region.Ints addInts() {
    return add(new Region.Ints(footprint, INITIAL_SLOTS));
  }

  Region.Longs addLongs() {
    return add(new Region.Longs(footprint, INITIAL_SLOTS));
  }

  Region.Ints addOffsets() {
    return add(new Region.Ints(footprint, INITIAL_SLOTS + 1));
  }

  Strings addStrings() {
    footprint.start(OVERHEAD_BYTES);
    if (isHolding) {
      HeldStrings held = new HeldStrings(footprint);
      heldStrings.add(held);
      return held;
    }
    Dictionary dictionary = new Dictionary(addInts(), new Offsets(this), footprint);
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

  private <R extends Region> R add(R region) {
    footprint.start(OVERHEAD_BYTES);
    regions.add(region);
    return region;
  }
}
