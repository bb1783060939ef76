package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies tuples into reused off-heap buffers in Arrow layout. For one thread only.
 *
 * <p>Buffer 0 holds the timestamps, as int64. Each top-level attribute follows in schema order, as
 * a bitmap of the rows in which it could not be read (it is null there), and then its node. A node
 * is a validity bitmap followed by:
 *
 * <ul>
 *   <li>boolean: a bitmap of values
 *   <li>int, long, float, double: the values
 *   <li>string: int32 offsets, then UTF-8 bytes
 *   <li>list: int32 offsets, then the element's node
 *   <li>map: int32 offsets, then the key's node and the value's node
 *   <li>object: each field's node, which is null wherever the object is
 * </ul>
 *
 * <p>What is unknown or redacted in the schema has no buffers, at any level. Lengths follow from
 * {@link #rows()} and the offsets. Bits and bytes past them, and values under a null, mean nothing.
 */
public final class BatchWriter {
  private final Budget budget = new Budget();
  private final Class<?> tupleType;
  private final int maxRows;
  private final int maxVariableBytes;
  private final ByteBuffer timestamps;
  private final AttributeWriter[] attributes;
  private final Region[] regions;
  private final ByteBuffer[] buffers;

  /** Has the type {@code (Object tuple, int row) void}. The JVM compiles it as one method. */
  private final MethodHandle writeTuple;

  private int rows;

  public BatchWriter(TupleShape shape) {
    List<Attribute> recorded = shape.root().recordedAttributes();
    int rowBits = Long.SIZE + recorded.stream().mapToInt(AttributeWriter::rowBits).sum();
    this.tupleType = shape.root().type();
    this.maxRows = Math.min(Limits.BATCH_ROWS, Limits.BATCH_FIXED_BYTES * Byte.SIZE / rowBits);
    this.maxVariableBytes = Limits.BATCH_BYTES - maxRows * rowBits / Byte.SIZE;

    Layout layout = new Layout(maxRows, budget);
    this.timestamps = layout.addValues(Long.BYTES).bytes();
    this.attributes = new AttributeWriter[recorded.size()];
    List<MethodHandle> steps = new ArrayList<>();
    for (int i = 0; i < attributes.length; i++) {
      attributes[i] = new AttributeWriter(layout, recorded.get(i));
      steps.add(attributes[i].handle());
    }
    this.writeTuple = Handles.sequence(steps);
    this.regions = layout.regions();
    this.buffers = new ByteBuffer[regions.length];
  }

  /**
   * Adds a row. Whatever cannot be read of the tuple is marked unknown.
   *
   * @return whether the batch is now full, and has to be cleared before the next row
   * @throws OutOfMemoryError if a buffer cannot grow; the earlier rows are intact, but the batch
   *     has to be cleared before the next row
   */
  public boolean append(Object tuple, long timestamp) {
    int row = rows;
    timestamps.putLong(row * Long.BYTES, timestamp);
    if (tupleType.isInstance(tuple)) {
      budget.beginTuple();
      write(tuple, row);
    } else {
      writeAbsent(tuple == null, row);
    }
    rows = row + 1;
    return rows == maxRows || budget.usedBytes() >= maxVariableBytes;
  }

  public int rows() {
    return rows;
  }

  /** The buffers: direct, in native byte order, and valid until the next append or clear. */
  public ByteBuffer[] buffers() {
    for (int i = 0; i < regions.length; i++) {
      buffers[i] = regions[i].bytes();
    }
    return buffers;
  }

  /** Empties the batch, keeping its buffers for the next one. */
  public void clear() {
    rows = 0;
    budget.clear();
    for (AttributeWriter attribute : attributes) {
      attribute.clear();
    }
    releaseExcess();
  }

  private void write(Object tuple, int row) {
    try {
      writeTuple.invokeExact(tuple, row);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException("Attribute writers throw no checked exception", e);
    }
  }

  private void writeAbsent(boolean isNull, int row) {
    for (AttributeWriter attribute : attributes) {
      if (isNull) {
        attribute.writeNull(row);
      } else {
        attribute.writeUnknown(row);
      }
    }
  }

  /** Columns that peak in different batches would otherwise each keep a whole batch's memory. */
  private void releaseExcess() {
    long grown = 0;
    for (Region region : regions) {
      grown += region.grownBytes();
    }
    if (grown > Limits.RETAINED_BYTES) {
      for (int i = 0; i < regions.length; i++) {
        regions[i].shrink();
        buffers[i] = regions[i].bytes();
      }
    }
  }
}
