package dev.erebus.internal.record;

import java.util.Arrays;

/** A bitmap, LSB first, that is preset to the usual case and written only for the exceptions. */
final class Bitmap {
  static final int SLOT_BITS = 1;

  private final Region.Bits region;
  private final byte preset;

  /** No bit from here on differs from the preset. */
  private int flippedEnd;

  Bitmap(Layout layout, boolean presetBit) {
    this.preset = (byte) (presetBit ? 0xff : 0);
    this.region = layout.addBits(preset);
    region.isPreset = true;
  }

  static int bytesFor(int slots) {
    return (slots + 7) >>> 3;
  }

  void reserve(int slots) {
    region.reserve(bytesFor(slots));
  }

  /** Makes a bit the opposite of the preset. Each slot is flipped at most once, and in order. */
  void flip(int slot) {
    region.values[slot >>> 3] ^= (byte) (1 << (slot & 7));
    region.isPreset = false;
    flippedEnd = slot + 1;
  }

  boolean isFlipped(int slot) {
    return slot < flippedEnd && ((region.values[slot >>> 3] ^ preset) & (1 << (slot & 7))) != 0;
  }

  /** Restores the preset from a slot onwards. */
  void rewind(int slot) {
    if (slot >= flippedEnd) {
      return;
    }
    byte[] bytes = region.values;
    int first = slot >>> 3;
    int kept = (1 << (slot & 7)) - 1;
    bytes[first] = (byte) ((bytes[first] & kept) | (preset & ~kept));
    Arrays.fill(bytes, first + 1, bytesFor(flippedEnd), preset);
    region.isPreset = slot == 0;
    flippedEnd = slot;
  }
}
