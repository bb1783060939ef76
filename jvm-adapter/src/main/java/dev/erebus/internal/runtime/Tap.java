package dev.erebus.internal.runtime;

import static java.util.Objects.requireNonNull;

import dev.erebus.internal.record.BatchWriter;
import dev.erebus.internal.record.Cells;
import dev.erebus.internal.record.Heap;
import dev.erebus.internal.record.NoRoom;
import dev.erebus.internal.record.RecordTypes;
import dev.erebus.internal.record.StepCells;
import dev.erebus.internal.record.TupleShape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects the rows that one input has for one of the taps in the plan. It never throws. When it is
 * refused memory it seals its batch early, and if that does not help, reports a gap.
 */
public final class Tap extends CappedBuffer {
  final int side;

  /** A bit for each output that its tuples went to. {@link Samples} has a use of its own for it. */
  int reached;

  private final String name;

  /** Null if the plan has no tap of that name, which is a fault once a tuple comes. */
  private final @Nullable TapPlan plan;

  /** It has one cell more than there are columns, which takes what no column is there for. */
  private final Cells cells;

  private final int keyColumn;
  private final int stepsColumn;
  private final int arrivalColumn;
  private final int topicColumn;
  private final int partitionColumn;
  private final int offsetColumn;

  /** Whether it has columns that it fills in itself. */
  private final boolean hasContext;

  private final boolean isMasked;

  /** The timestamps of the tuples that have gone by during this pause. */
  long firstSkipped = Long.MAX_VALUE;

  long lastSkipped = Long.MIN_VALUE;

  /** The timestamps of the tuples that there was no memory for, and that no gap covers yet. */
  private long firstLost = Long.MAX_VALUE;

  private long lastLost = Long.MIN_VALUE;

  /** Whether the last row is on offer, and whether it has filled the batch. */
  private boolean isOffered;

  private boolean isFull;

  Tap(Recorder recorder, int side, String name, int reached) {
    super(recorder);
    this.reached = reached;
    this.side = side;
    this.name = name;
    plan = recorder.watch.tap(name);
    cells = new Cells(plan == null ? 1 : plan.countColumns() + 1);
    isMasked = plan != null && plan.isMasked;
    keyColumn = column("$key");
    stepsColumn = column("$steps");
    arrivalColumn = column("$arrival");
    topicColumn = column("$topic");
    partitionColumn = column("$partition");
    offsetColumn = column("$offset");
    hasContext = Math.min(arrivalColumn, topicColumn) < cells.longs.length - 1;
  }

  /** What the engine knows it by. */
  int id() {
    return requireNonNull(plan).id;
  }

  @Override
  BatchWriter newWriter(Heap heap) {
    if (plan == null) {
      throw new IllegalStateException("the plan has no recording point named " + name + " here");
    }
    TupleShape shape =
        plan.rows(recorder.watch.shapeOf(plan.subject, side, reached), recorder.watch.key);
    return new BatchWriter(shape, cells, recorder.unreadables, heap);
  }

  @Override
  public void reset() {
    super.reset();
    firstSkipped = Long.MAX_VALUE;
    lastSkipped = Long.MIN_VALUE;
  }

  /** Has answers show a gap for the tuples that there was no memory for since the last call. */
  void reportLosses() {
    if (firstLost <= lastLost) {
      recorder.lose(side, firstLost, lastLost);
      firstLost = Long.MAX_VALUE;
      lastLost = Long.MIN_VALUE;
    }
  }

  /**
   * The number of one of its own columns, to be looked up once. One that it lacks is not recorded.
   */
  public int column(String columnName) {
    return plan == null ? 0 : plan.numberOf(columnName);
  }

  /** Sets one of its own columns for the rows to come. */
  public Tap set(int column, long value) {
    cells.longs[column] = value;
    return this;
  }

  public Tap set(int column, @Nullable Object value) {
    cells.objects[column] = value;
    return this;
  }

  public Tap key(@Nullable Object key) {
    return set(keyColumn, key);
  }

  /** Null stands for a call that was not traced. */
  public Tap steps(@Nullable List<StepCells> steps) {
    return set(stepsColumn, steps);
  }

  /** Whether it can take a row now. If so, the columns that it fills in itself are set. */
  private boolean isReady() {
    if (hasContext) {
      Origin origin = recorder.origin;
      cells.longs[arrivalColumn] = recorder.arrivals++;
      cells.objects[topicColumn] = origin.topic;
      cells.longs[partitionColumn] = origin.partition;
      cells.longs[offsetColumn] = origin.offset;
    }
    return isEquipped();
  }

  /** Records a tuple that is passing now: by the wall clock, if the job has no event time. */
  public void recordArrival(@Nullable Object tuple, long timestamp) {
    record(tuple, recorder.stamp(timestamp));
  }

  /** Copies the tuple's fields; the caller may change or reuse it afterwards. */
  public void record(@Nullable Object tuple, long timestamp) {
    try {
      if (!isReady()) {
        miss(timestamp);
      } else if (writer().append(isMasked ? RecordTypes.UNKNOWN : tuple, timestamp)) {
        recorder.sealFull(this);
      }
    } catch (NoRoom e) {
      if (makesRoom(timestamp)) {
        record(tuple, timestamp);
      }
    } catch (RuntimeException | Error e) {
      recorder.switchOff(e);
    }
  }

  /** As {@link #recordArrival}, for a result that the call to come may yet refuse by throwing. */
  public void offer(Object tuple, long timestamp) {
    long stamp = recorder.stamp(timestamp);
    try {
      if (isReady()) {
        isFull = writer().append(tuple, stamp);
        isOffered = true;
      } else {
        miss(stamp);
      }
    } catch (NoRoom e) {
      if (makesRoom(stamp)) {
        offer(tuple, timestamp);
      }
    } catch (RuntimeException | Error e) {
      recorder.switchOff(e);
    }
  }

  /** Keeps the tuple on offer, or takes it back. */
  public void settle(boolean isTaken) {
    if (isOffered && (isFull || !isTaken)) {
      sealOrTakeBack(isTaken);
    }
    isOffered = false;
  }

  /** A sink that yields to the task's mailbox may have had the batch sealed meanwhile. */
  private void sealOrTakeBack(boolean isTaken) {
    if (writer != null && writer.rows() > 0) {
      recorder.guarded(isTaken ? () -> recorder.sealFull(this) : writer::dropLastRow);
    }
  }

  /** As {@link #record}, for a row of a holding writer. */
  void copy(BatchWriter held, int row, long timestamp) {
    try {
      if (!isReady()) {
        miss(timestamp);
      } else if (isMasked
          ? writer().append(RecordTypes.UNKNOWN, timestamp)
          : writer().copy(held, row, timestamp)) {
        recorder.sealFull(this);
      }
    } catch (NoRoom e) {
      if (makesRoom(timestamp)) {
        copy(held, row, timestamp);
      }
    } catch (RuntimeException | Error e) {
      recorder.switchOff(e);
    }
  }

  /** Empties the batch for a tuple that did not fit. If it was empty, the tuple is missed. */
  private boolean makesRoom(long timestamp) {
    if (writer == null || writer.rows() == 0) {
      miss(timestamp);
      return false;
    }
    recorder.guarded(() -> recorder.sealFull(this));
    return recorder.isOn();
  }

  /** Notes a tuple that is not recorded as it was, in a pause or for want of memory. */
  void miss(long timestamp) {
    if (recorder.isRecording()) {
      firstLost = Math.min(firstLost, timestamp);
      lastLost = Math.max(lastLost, timestamp);
    } else {
      firstSkipped = Math.min(firstSkipped, timestamp);
      lastSkipped = Math.max(lastSkipped, timestamp);
    }
  }
}
