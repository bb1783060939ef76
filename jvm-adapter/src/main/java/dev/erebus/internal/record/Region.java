package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/** One of a batch's buffers, which a larger one replaces when it has to grow. */
final class Region {
  /** Large columns a power of two apart would all compete for one set of the processor's cache. */
  private static final int STAGGER_BYTES = 176;

  private static final int LEAST_STAGGERED_BYTES = 2 << 10;

  private final Footprint footprint;
  private final int initialCapacity;
  private final byte fill;
  private byte[] bytes;

  /** Whether it is a bitmap that holds nothing but its fill, and so need not be read. */
  boolean isPreset;

  Region(Footprint footprint, int capacity, byte fill) {
    this.footprint = footprint;
    this.initialCapacity = capacity;
    this.fill = fill;
    this.bytes = resized(new byte[0], capacity);
    footprint.start(capacity);
  }

  byte[] bytes() {
    return bytes;
  }

  /** A handle that returns {@link #bytes()}. */
  MethodHandle bytesHandle() {
    return Handles.bind(this, "bytes", MethodType.methodType(byte[].class));
  }

  /** Gives the buffer at least this capacity, and keeps its content. */
  void reserve(int capacity) {
    if (capacity > bytes.length) {
      int larger = Math.max(capacity, 2 * bytes.length);
      larger += larger >= LEAST_STAGGERED_BYTES ? STAGGER_BYTES : 0;
      footprint.grow(larger - bytes.length);
      bytes = resized(bytes, larger);
    }
  }

  /** Goes back to the initial capacity. Only for a region whose content is no longer needed. */
  void shrink() {
    if (bytes.length > initialCapacity) {
      bytes = resized(new byte[0], initialCapacity);
    }
  }

  private byte[] resized(byte[] old, int capacity) {
    byte[] larger = Arrays.copyOf(old, capacity);
    Arrays.fill(larger, old.length, capacity, fill);
    return larger;
  }
}
