package dev.erebus.internal.operator;

import dev.erebus.internal.runtime.Tap;

/** A tap for late tuples, each with its key and the watermark that it met. */
final class LateTap {
  private final Tap tap;
  private final int watermarkColumn;

  LateTap(Tap tap) {
    this.tap = tap;
    watermarkColumn = tap.column("$watermark");
  }

  /** The tap, ready for such a tuple. */
  Tap behind(long watermark, Object key) {
    return tap.set(watermarkColumn, watermark).key(key);
  }
}
