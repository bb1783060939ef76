package dev.erebus.internal.record;

import java.util.Arrays;

/**
 * A column's strings within one batch, each known by a code. A recent string is not stored again;
 * others may be. The text is UTF-16, which Java can copy in bulk, and the engine turns into UTF-8.
 */
final class Dictionary implements Strings {
  /** The code of the empty string, which is always there. */
  private static final int EMPTY = 0;

  private static final int INITIAL_CHARS = 64;
  private static final int INITIAL_ENTRIES = 8;
  private static final int MOST_RECENT = 256;

  /** A character here, and in the recent string that is kept alive for comparing. */
  private static final int CHAR_BYTES = 2 * Character.BYTES;

  /** A recent string's reference, code and own object. */
  private static final int RECENT_BYTES = 52;

  private final Region.Ints codes;
  private final Offsets offsets;
  private final Footprint footprint;
  private char[] chars;

  /** By a hash, the strings that came last. There are more of them as the entries grow. */
  private String[] recent;

  private int[] recentCodes;

  /** By code, the slot that brought it. */
  private int[] firstSlots;

  private int entries = 1;

  Dictionary(Region.Ints codes, Offsets offsets, Footprint footprint) {
    this.codes = codes;
    this.offsets = offsets;
    this.footprint = footprint;
    footprint.start(INITIAL_CHARS * CHAR_BYTES + INITIAL_ENTRIES * (Integer.BYTES + RECENT_BYTES));
    shrink();
  }

  char[] chars() {
    return chars;
  }

  @Override
  public void set(int slot, String value) {
    codes.values[slot] = codeOf(value, slot);
  }

  private int codeOf(String value, int slot) {
    int last = value.length() - 1;
    if (last < 0) {
      return EMPTY;
    }
    // String.hashCode would read all of every string that has just been deserialised.
    int sample = (value.charAt(last) << 16) + (value.charAt(Math.max(last - 1, 0)) << 8);
    int hash = (sample + 31 * value.charAt(last >>> 1) + last) * 0x9E3779B9 >>> 24;
    int place = hash & (recent.length - 1);
    if (!value.equals(recent[place])) {
      int code = add(value, slot);
      place = hash & (recent.length - 1);
      recentCodes[place] = code;
      recent[place] = value;
    }
    return recentCodes[place];
  }

  private int add(String value, int slot) {
    int start = offsets.start(entries);
    int end = start + value.length();
    if (end > chars.length) {
      int larger = Integer.highestOneBit(end - 1) << 1;
      footprint.grow((long) (larger - chars.length) * CHAR_BYTES);
      chars = Arrays.copyOf(chars, larger);
    }
    if (entries == firstSlots.length) {
      growEntries();
    }
    value.getChars(0, value.length(), chars, start);
    offsets.reserve(entries + 1);
    offsets.setEnd(entries, end);
    firstSlots[entries] = slot;
    return entries++;
  }

  private void growEntries() {
    int moreRecent = recent.length < MOST_RECENT ? recent.length : 0;
    footprint.grow((long) entries * Integer.BYTES + moreRecent * RECENT_BYTES);
    firstSlots = Arrays.copyOf(firstSlots, 2 * entries);
    if (moreRecent > 0) {
      recent = new String[recent.length + moreRecent];
      recentCodes = new int[recent.length];
    }
  }

  @Override
  public void reserve(int slots) {
    codes.reserve(slots);
  }

  @Override
  public void rewind(int slot) {
    if (entries > 1 && firstSlots[entries - 1] >= slot) {
      Arrays.fill(recent, null);
    }
    while (entries > 1 && firstSlots[entries - 1] >= slot) {
      entries--;
    }
  }

  /** Takes the initial capacity. Only for an empty dictionary. */
  void shrink() {
    chars = new char[INITIAL_CHARS];
    firstSlots = new int[INITIAL_ENTRIES];
    recent = new String[INITIAL_ENTRIES];
    recentCodes = new int[INITIAL_ENTRIES];
  }
}
