package dev.erebus.internal.record;

import java.util.Arrays;

/** The strings of rows that are only held. A string cannot change, so it is not copied. */
final class HeldStrings implements Strings {
  /** A reference, and the string's own object if nothing else keeps that. */
  private static final int SLOT_BYTES = 48;

  private final Footprint footprint;
  private String[] strings = new String[Layout.INITIAL_SLOTS];
  private int end;

  HeldStrings(Footprint footprint) {
    this.footprint = footprint;
    footprint.start((long) strings.length * SLOT_BYTES);
  }

  String get(int slot) {
    return strings[slot];
  }

  @Override
  public void set(int slot, String value) {
    strings[slot] = value;
    end = slot + 1;
  }

  @Override
  public void reserve(int slots) {
    if (slots > strings.length) {
      int larger = Math.max(slots, 2 * strings.length);
      footprint.grow((long) (larger - strings.length) * SLOT_BYTES);
      strings = Arrays.copyOf(strings, larger);
    }
  }

  @Override
  public void rewind(int slot) {
    while (end > slot) {
      strings[--end] = null;
    }
  }

  /** Goes back to the initial capacity. Only when it holds none. */
  void shrink() {
    strings = new String[Layout.INITIAL_SLOTS];
  }
}
