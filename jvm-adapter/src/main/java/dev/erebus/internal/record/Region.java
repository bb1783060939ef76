package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/** One of a batch's buffers, which a larger one replaces when it has to grow. */
final class Region {
  /** Columns a power of two apart would all compete for one set of the processor's cache. */
  private static final int STAGGER_BYTES = 176;

  private final int initialCapacity;
  private final boolean growable;
  private final byte fill;
  private byte[] bytes;

  /** Whether it is a bitmap that holds nothing but its fill, and so need not be read. */
  boolean isPreset;

  Region(int capacity, boolean growable, byte fill) {
    this.initialCapacity = capacity + STAGGER_BYTES;
    this.growable = growable;
    this.fill = fill;
    this.bytes = resized(new byte[0], initialCapacity);
  }

  byte[] bytes() {
    return bytes;
  }

  /** A handle that returns {@link #bytes()}, as a constant if the buffer is never replaced. */
  MethodHandle bytesHandle() {
    return growable
        ? Handles.bind(this, "bytes", MethodType.methodType(byte[].class))
        : MethodHandles.constant(byte[].class, bytes);
  }

  /** Gives the buffer at least this capacity, and keeps its content. */
  void reserve(int capacity) {
    if (capacity > bytes.length) {
      bytes = resized(bytes, (Integer.highestOneBit(capacity - 1) << 1) + STAGGER_BYTES);
    }
  }

  int grownBytes() {
    return bytes.length - initialCapacity;
  }

  /** Goes back to the initial capacity. Only for a region whose content is no longer needed. */
  void shrink() {
    if (grownBytes() > 0) {
      bytes = resized(new byte[0], initialCapacity);
    }
  }

  private byte[] resized(byte[] old, int capacity) {
    byte[] larger = Arrays.copyOf(old, capacity);
    Arrays.fill(larger, old.length, capacity, fill);
    return larger;
  }
}
