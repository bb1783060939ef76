package dev.erebus.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Copies tuples into reused arrays in Arrow layout. For one thread only.
 *
 * <p>Buffer 0 holds the timestamps, as int64. Each top-level attribute follows in schema order, and
 * then each detail, as a bitmap of the rows in which it could not be read (it is null there), and
 * then its node. A node is a validity bitmap followed by:
 *
 * <ul>
 *   <li>boolean: a bitmap of values
 *   <li>int, long, float, double: the values
 *   <li>string: an int32 code each, 0 for a null; then by code, int32 offsets into the next of the
 *       {@link #texts()}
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
  private final byte[] timestamps;
  private final AttributeWriter[] attributes;
  private final Region[] regions;
  private final byte[][] buffers;
  private final Dictionary[] dictionaries;
  private final char[][] characters;

  private final TupleWriter tupleWriter;

  private final AttributeWriter[] detailWriters;

  /** Has the type {@code (Object ignored, int row) void}. */
  private final MethodHandle writeDetails;

  private int rows;

  public BatchWriter(TupleShape shape) {
    this(shape, new Details(), (attribute, thrown) -> {});
  }

  public BatchWriter(TupleShape shape, Details details, Unreadables unreadables) {
    List<Attribute> recorded = shape.root().recordedAttributes();
    int rowBits =
        Long.SIZE
            + Stream.concat(recorded.stream(), shape.recordedDetails().stream())
                .mapToInt(AttributeWriter::rowBits)
                .sum();
    this.tupleType = shape.root().type();
    this.maxRows = Math.min(Limits.BATCH_ROWS, Limits.BATCH_FIXED_BYTES * Byte.SIZE / rowBits);
    this.maxVariableBytes = Limits.BATCH_BYTES - maxRows * rowBits / Byte.SIZE;

    Layout layout = new Layout(maxRows, budget);
    this.timestamps = layout.addValues(Long.BYTES).bytes();
    this.attributes = new AttributeWriter[recorded.size()];
    List<MethodHandle> steps = new ArrayList<>();
    for (int i = 0; i < attributes.length; i++) {
      attributes[i] = new AttributeWriter(layout, recorded.get(i), unreadables);
      steps.add(attributes[i].handle());
    }
    this.detailWriters =
        shape.recordedDetails().stream()
            .map(detail -> new AttributeWriter(layout, detail, unreadables))
            .toArray(AttributeWriter[]::new);
    List<MethodHandle> detailSteps =
        Arrays.stream(detailWriters).map(AttributeWriter::handle).collect(Collectors.toList());
    this.writeDetails =
        MethodHandles.dropArguments(Handles.sequence(detailSteps).bindTo(details), 0, Object.class);
    steps.add(writeDetails);
    this.tupleWriter = TupleWriter.of(Handles.sequence(steps));
    this.regions = layout.regions();
    this.buffers = new byte[regions.length][];
    this.dictionaries = layout.dictionaries();
    this.characters = new char[dictionaries.length][];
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
    Bytes.LONGS.set(timestamps, row * Long.BYTES, timestamp);
    budget.beginTuple();
    try {
      // Comparing classes is cheaper than the test for a subclass.
      if (tuple != null && (tuple.getClass() == tupleType || tupleType.isInstance(tuple))) {
        tupleWriter.write(tuple, row);
      } else {
        writeAbsent(tuple == null, row);
        writeDetails.invokeExact(tuple, row);
      }
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException("Attribute writers throw no checked exception", e);
    }
    rows = row + 1;
    return rows == maxRows || budget.usedBytes() >= maxVariableBytes;
  }

  public int rows() {
    return rows;
  }

  /**
   * The buffers, in native byte order and valid until the next append or clear. Null stands for a
   * validity bitmap with every bit set, or a bitmap of unknown rows with none.
   */
  public byte[][] buffers() {
    for (int i = 0; i < regions.length; i++) {
      buffers[i] = regions[i].isPreset ? null : regions[i].bytes();
    }
    return buffers;
  }

  /** The characters of each string node, valid as long as the buffers. */
  public char[][] texts() {
    for (int i = 0; i < dictionaries.length; i++) {
      characters[i] = dictionaries[i].chars();
    }
    return characters;
  }

  /** Empties the batch, keeping its buffers for the next one. */
  public void clear() {
    rows = 0;
    budget.clear();
    for (AttributeWriter attribute : attributes) {
      attribute.clear();
    }
    for (AttributeWriter detail : detailWriters) {
      detail.clear();
    }
    releaseExcess();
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
    for (Dictionary dictionary : dictionaries) {
      grown += dictionary.grownBytes();
    }
    if (grown > Limits.RETAINED_BYTES) {
      Arrays.stream(regions).forEach(Region::shrink);
      Arrays.stream(dictionaries).forEach(Dictionary::shrink);
      Arrays.fill(buffers, null);
      Arrays.fill(characters, null);
    }
  }
}
