package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies tuples into reused arrays in Arrow layout. For one thread only.
 *
 * <p>The arrays start small and grow as far as a {@link Heap} grants. A {@linkplain #holding
 * holding} writer is never read as a batch: its rows are copied to another, or forgotten.
 *
 * <p>The timestamps come first. Each top-level attribute follows in schema order, and then each
 * detail, as a bitmap of the rows in which it could not be read (it is null there), and then its
 * node. A node is a validity bitmap followed by:
 *
 * <ul>
 *   <li>boolean: a bitmap of values
 *   <li>int, long, float, double: the values
 *   <li>string: an int32 code each, 0 for a null; then by code, int32 offsets into the next of the
 *       texts
 *   <li>list: int32 offsets, then the element's node
 *   <li>map: int32 offsets, then the key's node and the value's node
 *   <li>object: each field's node, which is null wherever the object is
 * </ul>
 *
 * <p>What is unknown or redacted in the schema has no buffers, at any level. Lengths follow from
 * {@link #rows()} and the offsets. Bits and bytes past them, and values under a null, mean nothing.
 */
public final class BatchWriter {
  /** What a writer's own objects take, with its {@link TupleWriter} and that's loader. */
  private static final int OVERHEAD_BYTES = 3 << 10;

  /** How much a holding writer keeps for the next call, since it grows at others' expense. */
  private static final int HOLDING_RETAINED_BYTES = 256 << 10;

  private static final int ROW_GROWTH = 4;

  /** A writer is too large for a batch that has under one part in this many of its growth. */
  private static final int BUSY_SHARE = 32;

  private final Footprint footprint;
  private final Layout layout;
  private final Budget budget;
  private final boolean isHolding;
  private final Class<?> tupleType;
  private final int rowBits;
  private final int maxRows;
  private final Region.Longs timestamps;
  private final AttributeWriter[] attributes;
  private final AttributeWriter[] detailWriters;
  private final Buffers buffers;
  private final TupleWriter tupleWriter;

  /** Has the type {@code (Object ignored, int row) void}. */
  private final MethodHandle writeDetails;

  private int rows;

  /** The rows that the columns have room for. */
  private int capacity = Layout.INITIAL_SLOTS;

  /** Of a holding writer, the variable-length data whose strings have been paid for. */
  private int paidBytes;

  private boolean wasBusy;

  public BatchWriter(TupleShape shape) {
    this(shape, new Cells(0), (attribute, thrown) -> {}, Heap.UNLIMITED);
  }

  /**
   * Makes a writer for tuples of one shape. Throws {@link NoRoom} if even its first buffers are
   * refused.
   */
  public BatchWriter(TupleShape shape, Cells cells, Unreadables unreadables, Heap heap) {
    this(shape, cells, unreadables, heap, false);
  }

  private BatchWriter(
      TupleShape shape, Cells cells, Unreadables unreadables, Heap heap, boolean isHolding) {
    List<Attribute> recorded = shape.root().recordedAttributes();
    this.isHolding = isHolding;
    this.rowBits =
        Long.SIZE
            + Stream.concat(recorded.stream(), shape.recordedDetails().stream())
                .mapToInt(AttributeWriter::rowBits)
                .sum();
    this.tupleType = shape.root().type();
    this.maxRows = Math.min(Limits.BATCH_ROWS, Limits.BATCH_FIXED_BYTES * Byte.SIZE / rowBits);

    this.footprint = new Footprint(heap);
    this.layout = new Layout(footprint, isHolding);
    this.budget = layout.budget();
    this.timestamps = layout.addLongs();
    this.attributes = writersOf(recorded, unreadables);
    this.detailWriters = writersOf(shape.recordedDetails(), unreadables);
    this.buffers = layout.buffers();
    footprint.start(OVERHEAD_BYTES);
    footprint.expect(0);

    this.writeDetails =
        MethodHandles.dropArguments(
            Handles.sequence(handlesOf(detailWriters)).bindTo(cells), 0, Object.class);
    List<TupleWriter.Step> steps = new ArrayList<>();
    Arrays.stream(attributes).forEach(attribute -> steps.add(attribute.step()));
    if (detailWriters.length > 0) {
      steps.add(new TupleWriter.Step(writeDetails));
    }
    this.tupleWriter = TupleWriter.of(steps);
  }

  /** A writer for tuples that may or may not be wanted later. It is never full. */
  public static BatchWriter holding(TupleShape shape, Unreadables unreadables, Heap heap) {
    return new BatchWriter(shape, new Cells(0), unreadables, heap, true);
  }

  private AttributeWriter[] writersOf(List<Attribute> recorded, Unreadables unreadables) {
    return recorded.stream()
        .map(attribute -> new AttributeWriter(layout, attribute, unreadables))
        .toArray(AttributeWriter[]::new);
  }

  private static List<MethodHandle> handlesOf(AttributeWriter[] writers) {
    return Arrays.stream(writers).map(AttributeWriter::handle).collect(Collectors.toList());
  }

  /**
   * Adds a row. Whatever cannot be read of the tuple is marked unknown.
   *
   * @return whether the batch is now full, and has to be cleared before the next row
   * @throws NoRoom if a buffer may not grow; the batch is then as it was
   * @throws OutOfMemoryError if a buffer cannot grow; the earlier rows are intact, but the batch
   *     has to be cleared before the next row
   */
  public boolean append(@Nullable Object tuple, long timestamp) {
    int row = beginRow(timestamp);
    try {
      // Comparing classes is cheaper than the test for a subclass.
      if (tuple != null && (tuple.getClass() == tupleType || tupleType.isInstance(tuple))) {
        tupleWriter.write(tuple, row);
      } else {
        writeAbsent(tuple == null, row);
        writeDetails.invokeExact(tuple, row);
      }
      payForStrings();
    } catch (Throwable e) {
      throw undone(row, e);
    }
    return endRow();
  }

  /** As {@link #append}, for a row of a holding writer whose tuples have the same shape. */
  public boolean copy(BatchWriter held, int heldRow, long timestamp) {
    int row = beginRow(timestamp);
    try {
      for (int i = 0; i < attributes.length; i++) {
        attributes[i].copy(held.attributes[i], heldRow, row);
      }
      writeDetails.invokeExact((Object) null, row);
      payForStrings();
    } catch (Throwable e) {
      throw undone(row, e);
    }
    return endRow();
  }

  private int beginRow(long timestamp) {
    int row = rows;
    footprint.canSealInstead = row > 0 && !isHolding;
    if (row == capacity) {
      growRows();
    }
    timestamps.values[row] = timestamp;
    budget.beginTuple();
    return row;
  }

  public void dropLastRow() {
    budget.refundTuple();
    rewind(--rows);
  }

  private boolean endRow() {
    return (++rows == maxRows || budget.usedBytes() >= Limits.BATCH_VARIABLE_BYTES) && !isHolding;
  }

  private void growRows() {
    int larger = isHolding ? 2 * capacity : Math.min(ROW_GROWTH * capacity, maxRows);
    footprint.expect((long) (larger - capacity) * rowBits / Byte.SIZE);
    timestamps.reserve(larger);
    for (AttributeWriter attribute : attributes) {
      attribute.reserve(larger);
    }
    for (AttributeWriter detail : detailWriters) {
      detail.reserve(larger);
    }
    capacity = larger;
  }

  /** A held string is not copied, but it may be one of our making, or outlive its tuple. */
  private void payForStrings() {
    if (isHolding && budget.usedBytes() > paidBytes) {
      int more = Math.max(budget.usedBytes() - paidBytes, paidBytes / 2);
      footprint.grow((long) more * Character.BYTES);
      paidBytes += more;
    }
  }

  /** Takes back the row that {@code cause} interrupted, and returns what to throw. */
  private RuntimeException undone(int row, Throwable cause) {
    if (cause instanceof Error) {
      throw (Error) cause;
    }
    budget.refundTuple();
    rewind(row);
    return cause instanceof RuntimeException
        ? (RuntimeException) cause
        : new IllegalStateException("Field writers throw no checked exception", cause);
  }

  public int rows() {
    return rows;
  }

  /** Whether two rows of a holding writer have the same attributes. */
  public boolean isSame(int row, int other) {
    for (AttributeWriter attribute : attributes) {
      if (!attribute.isSame(row, other)) {
        return false;
      }
    }
    return true;
  }

  public long timestamp(int row) {
    return timestamps.values[row];
  }

  /** Its arrays, which are valid until the next append or clear. */
  public Buffers buffers() {
    return buffers.refreshed();
  }

  /** Empties the batch, keeping its buffers for the next one. */
  public void clear() {
    long content = (long) rows * rowBits / Byte.SIZE + budget.usedBytes();
    wasBusy |= content * BUSY_SHARE > footprint.grownBytes();
    rows = 0;
    budget.clear();
    rewind(0);
    // Columns that peak in different batches would otherwise each keep a whole batch's memory.
    if (footprint.grownBytes() > (isHolding ? HOLDING_RETAINED_BYTES : Limits.RETAINED_BYTES)) {
      shrink();
    }
  }

  public boolean hasGrown() {
    return footprint.hasGrown();
  }

  /** Whether a batch since the last call has made good use of the buffers. */
  public boolean takeWasBusy() {
    boolean was = wasBusy;
    wasBusy = false;
    return was;
  }

  /** Gives back all that it has grown by. Only for a writer with no rows. */
  public void shrink() {
    layout.shrink();
    buffers.forget();
    capacity = Layout.INITIAL_SLOTS;
    paidBytes = 0;
  }

  /** Gives back all its memory. It must not be used again. */
  public void close() {
    footprint.close();
  }

  private void rewind(int row) {
    for (AttributeWriter attribute : attributes) {
      attribute.rewind(row);
    }
    for (AttributeWriter detail : detailWriters) {
      detail.rewind(row);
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
}
