package dev.erebus.internal.runtime;

import dev.erebus.internal.record.BatchWriter;
import dev.erebus.internal.record.Details;
import dev.erebus.internal.record.Heap;
import dev.erebus.internal.record.NoRoom;
import dev.erebus.internal.record.TupleShape;

/**
 * Collects the tuples of one input that are recorded for one reason. It never throws. When it is
 * refused memory it seals its batch early, and if that does not help, reports a gap.
 */
public final class Tap extends CappedBuffer {
  final int side;
  final Reason reason;

  /** A bit for each output that its tuples went to. {@link Samples} has a use of its own for it. */
  int reached;

  final Details details = new Details();

  /** The timestamps of the tuples that have gone by during this pause. */
  long firstSkipped = Long.MAX_VALUE;

  long lastSkipped = Long.MIN_VALUE;

  /** The timestamps of the tuples that there was no memory for, and that no gap covers yet. */
  private long firstLost = Long.MAX_VALUE;

  private long lastLost = Long.MIN_VALUE;

  /** Whether the last row is on offer, and whether it has filled the batch. */
  private boolean isOffered;

  private boolean isFull;

  Tap(Recorder recorder, int side, Reason reason, int reached) {
    super(recorder);
    this.reached = reached;
    this.side = side;
    this.reason = reason;
  }

  @Override
  BatchWriter newWriter(Heap heap) {
    TupleShape shape = reason.recorded(recorder.watch.shapeOf(this), recorder.watch.key);
    return new BatchWriter(shape, details, recorder.unreadables, heap);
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

  public Tap key(Object key) {
    details.key = key;
    return this;
  }

  public Tap watermark(long watermark) {
    details.watermark = watermark;
    return this;
  }

  public Tap winner(Object winner) {
    details.winner = winner;
    return this;
  }

  /** Records a tuple that is passing now: by the wall clock, if the job has no event time. */
  public void recordArrival(Object tuple, long timestamp) {
    record(tuple, recorder.stamp(timestamp));
  }

  /** Copies the tuple's fields; the caller may change or reuse it afterwards. */
  public void record(Object tuple, long timestamp) {
    try {
      if (!isEquipped()) {
        miss(timestamp);
      } else if (writer.append(tuple, timestamp)) {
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
      if (isEquipped()) {
        isFull = writer.append(tuple, stamp);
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
      if (!isEquipped()) {
        miss(timestamp);
      } else if (writer.copy(held, row, timestamp)) {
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
      boolean hasNoTime = timestamp == Long.MIN_VALUE;
      firstLost = Math.min(firstLost, timestamp);
      lastLost = Math.max(lastLost, hasNoTime ? Long.MAX_VALUE : timestamp);
    } else {
      firstSkipped = Math.min(firstSkipped, timestamp);
      lastSkipped = Math.max(lastSkipped, timestamp);
    }
  }
}
