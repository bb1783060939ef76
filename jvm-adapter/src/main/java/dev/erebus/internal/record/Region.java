package dev.erebus.internal.record;

import java.util.Arrays;

/**
 * One of a batch's arrays, which a larger one replaces when it has to grow. What a {@link
 * TupleWriter} stores into is public, since that is generated in a class loader of its own.
 */
public abstract class Region {
  /** Large columns a power of two apart would all compete for one set of the processor's cache. */
  private static final int STAGGER_BYTES = 176;

  private static final int LEAST_STAGGERED_BYTES = 2 << 10;

  private final Footprint footprint;
  private final int width;
  private final int initialLength;
  private int length;

  private Region(Footprint footprint, int width, int length) {
    this.footprint = footprint;
    this.width = width;
    this.initialLength = length;
    this.length = length;
    footprint.start(length * width);
  }

  /** Replaces the array by one of that length, which starts with so many of its items. */
  abstract void resize(int newLength, int kept);

  /** Gives the array at least this length, and keeps its content. */
  final void reserve(int least) {
    if (least > length) {
      int larger = Math.max(least, 2 * length);
      larger += larger * width >= LEAST_STAGGERED_BYTES ? STAGGER_BYTES / width : 0;
      footprint.grow((long) (larger - length) * width);
      resize(larger, length);
      length = larger;
    }
  }

  /** Goes back to the initial length. Only for a region whose content is no longer needed. */
  final void shrink() {
    if (length > initialLength) {
      resize(initialLength, 0);
      length = initialLength;
    }
  }

  /** The bytes of a bitmap. */
  static final class Bits extends Region {
    private final byte fill;
    byte[] values = {};

    /** Whether it holds nothing but its fill, and so need not be read. */
    boolean isPreset;

    Bits(Footprint footprint, int length, byte fill) {
      super(footprint, Byte.BYTES, length);
      this.fill = fill;
      resize(length, 0);
    }

    @Override
    void resize(int newLength, int kept) {
      values = Arrays.copyOf(values, newLength);
      Arrays.fill(values, kept, newLength, fill);
    }
  }

  /** Ints, or the bits of floats. */
  public static final class Ints extends Region {
    public int[] values;

    Ints(Footprint footprint, int length) {
      super(footprint, Integer.BYTES, length);
      values = new int[length];
    }

    @Override
    void resize(int newLength, int kept) {
      values = kept == 0 ? new int[newLength] : Arrays.copyOf(values, newLength);
    }
  }

  /** Longs, or the bits of doubles. */
  public static final class Longs extends Region {
    public long[] values;

    Longs(Footprint footprint, int length) {
      super(footprint, Long.BYTES, length);
      values = new long[length];
    }

    @Override
    void resize(int newLength, int kept) {
      values = kept == 0 ? new long[newLength] : Arrays.copyOf(values, newLength);
    }
  }
}
