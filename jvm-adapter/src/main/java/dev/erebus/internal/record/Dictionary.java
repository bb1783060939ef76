package dev.erebus.internal.record;

import java.util.Arrays;

/**
 * A column's strings within one batch, each known by a code. A recent string is not stored again;
 * others may be. The text is UTF-16, which Java can copy in bulk, and the engine turns into UTF-8.
 */
final class Dictionary {
  /** The code of the empty string, which is always there. */
  static final int EMPTY = 0;

  private static final int INITIAL_CHARS = 128;
  private static final int INITIAL_ENTRIES = 16;
  private static final int RECENT_BITS = 8;

  private final Offsets offsets;
  private final String[] recent = new String[1 << RECENT_BITS];
  private final int[] recentCodes = new int[recent.length];
  private char[] chars = new char[INITIAL_CHARS];

  /** By code, the slot that brought it. */
  private int[] firstSlots = new int[INITIAL_ENTRIES];

  private int entries = 1;

  Dictionary(Offsets offsets) {
    this.offsets = offsets;
  }

  char[] chars() {
    return chars;
  }

  int codeOf(String value, int slot) {
    int last = value.length() - 1;
    if (last < 0) {
      return EMPTY;
    }
    // String.hashCode would read all of every string that has just been deserialised.
    int sample = (value.charAt(last) << 16) + (value.charAt(Math.max(last - 1, 0)) << 8);
    int place = (sample + 31 * value.charAt(last >>> 1) + last) * 0x9E3779B9 >>> -RECENT_BITS;
    if (!value.equals(recent[place])) {
      recentCodes[place] = add(value, slot);
      recent[place] = value;
    }
    return recentCodes[place];
  }

  private int add(String value, int slot) {
    int start = offsets.start(entries);
    int end = start + value.length();
    if (end > chars.length) {
      chars = Arrays.copyOf(chars, Integer.highestOneBit(end - 1) << 1);
    }
    if (entries == firstSlots.length) {
      firstSlots = Arrays.copyOf(firstSlots, 2 * entries);
    }
    value.getChars(0, value.length(), chars, start);
    offsets.reserve(entries + 1);
    offsets.setEnd(entries, end);
    firstSlots[entries] = slot;
    return entries++;
  }

  /** Forgets the strings that this slot and later ones brought. */
  void rewind(int slot) {
    if (entries > 1 && firstSlots[entries - 1] >= slot) {
      Arrays.fill(recent, null);
    }
    while (entries > 1 && firstSlots[entries - 1] >= slot) {
      entries--;
    }
  }

  int grownBytes() {
    return (chars.length - INITIAL_CHARS) * Character.BYTES
        + (firstSlots.length - INITIAL_ENTRIES) * Integer.BYTES;
  }

  /** Goes back to the initial capacity. Only for an empty dictionary. */
  void shrink() {
    chars = new char[INITIAL_CHARS];
    firstSlots = new int[INITIAL_ENTRIES];
  }
}
