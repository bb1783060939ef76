package dev.erebus.internal.record;

import java.util.ArrayList;
import java.util.List;

/** Hands out a batch's buffers while its columns are built, and remembers their order. */
final class Layout {
  private static final int INITIAL_ELEMENTS = 64;

  private final List<Region> regions;
  private final List<Dictionary> dictionaries;
  private final Budget budget;
  private final int slots;
  private final boolean growable;

  /** A layout for columns with one slot a row, whose slots never have to grow. */
  Layout(int rows, Budget budget) {
    this(new ArrayList<>(), new ArrayList<>(), budget, rows, false);
  }

  private Layout(
      List<Region> regions,
      List<Dictionary> dictionaries,
      Budget budget,
      int slots,
      boolean growable) {
    this.regions = regions;
    this.dictionaries = dictionaries;
    this.budget = budget;
    this.slots = slots;
    this.growable = growable;
  }

  /** The same layout, for the columns inside a list or a map. */
  Layout forElements() {
    return new Layout(regions, dictionaries, budget, INITIAL_ELEMENTS, true);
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
    return add(new Region(Bitmap.bytesFor(slots), growable, fill));
  }

  Region addValues(int width) {
    return add(new Region(slots * width, growable, (byte) 0));
  }

  Region addOffsets() {
    return add(new Region(Offsets.bytesFor(slots), growable, (byte) 0));
  }

  Dictionary addDictionary() {
    Dictionary dictionary = new Dictionary(new Offsets(forElements()));
    dictionaries.add(dictionary);
    return dictionary;
  }

  private Region add(Region region) {
    regions.add(region);
    return region;
  }
}
