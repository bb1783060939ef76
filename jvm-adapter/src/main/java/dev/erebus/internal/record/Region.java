package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** One of a batch's off-heap buffers, which a larger one replaces when it has to grow. */
final class Region {
  /** Columns a power of two apart would all compete for one set of the processor's cache. */
  private static final int STAGGER_BYTES = 192;

  private final int initialCapacity;
  private final boolean growable;
  private final byte fill;
  private ByteBuffer bytes;

  Region(int initialCapacity, boolean growable, byte fill) {
    this.initialCapacity = initialCapacity;
    this.growable = growable;
    this.fill = fill;
    this.bytes = allocate(initialCapacity);
  }

  ByteBuffer bytes() {
    return bytes;
  }

  /** A handle that returns {@link #bytes()}, as a constant if the buffer is never replaced. */
  MethodHandle bytesHandle() {
    return growable
        ? Handles.bind(this, "bytes", MethodType.methodType(ByteBuffer.class))
        : MethodHandles.constant(ByteBuffer.class, bytes);
  }

  /** Returns the buffer, with at least this capacity and its content kept. */
  ByteBuffer reserve(int capacity) {
    if (capacity > bytes.capacity()) {
      grow(capacity);
    }
    return bytes;
  }

  int grownBytes() {
    return bytes.capacity() - initialCapacity;
  }

  /** Goes back to the initial capacity. Only for a region whose content is no longer needed. */
  void shrink() {
    if (grownBytes() > 0) {
      bytes = allocate(initialCapacity);
    }
  }

  private void grow(int capacity) {
    ByteBuffer larger = allocate(Integer.highestOneBit(capacity - 1) << 1);
    bytes = larger.put(bytes.clear()).clear();
  }

  private ByteBuffer allocate(int capacity) {
    ByteBuffer fresh =
        ByteBuffer.allocateDirect(capacity + STAGGER_BYTES)
            .limit(capacity)
            .slice()
            .order(ByteOrder.nativeOrder());
    if (fill != 0) {
      for (int i = 0; i < capacity; i++) {
        fresh.put(i, fill);
      }
    }
    return fresh;
  }
}
