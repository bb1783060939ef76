package dev.erebus.internal.runtime;

import dev.erebus.internal.record.BatchWriter;
import dev.erebus.internal.record.Details;

/** Collects the tuples of one input that are recorded for one reason. It never throws. */
public final class Tap implements Buffer {
  private final Recorder recorder;
  final int side;
  final Reason reason;

  /** A bit for each output that its tuples went to. */
  final int reached;

  final Details details = new Details();

  /** Null until the first tuple, since many taps never get one, and while recording is off. */
  BatchWriter writer;

  /** The timestamps of the tuples that have gone by during this pause. */
  long firstSkipped = Long.MAX_VALUE;

  long lastSkipped = Long.MIN_VALUE;

  /** The timestamps of the tuples that there was no memory for, and that no gap covers yet. */
  private long firstLost = Long.MAX_VALUE;

  private long lastLost = Long.MIN_VALUE;

  Tap(Recorder recorder, int side, Reason reason, int reached) {
    this.reached = reached;
    this.recorder = recorder;
    this.side = side;
    this.reason = reason;
  }

  @Override
  public void reset() {
    writer = null;
    firstSkipped = Long.MAX_VALUE;
    lastSkipped = Long.MIN_VALUE;
  }

  @Override
  public boolean rest() {
    return false;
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
      if (writer == null && !recorder.equip(this)) {
        firstSkipped = Math.min(firstSkipped, timestamp);
        lastSkipped = Math.max(lastSkipped, timestamp);
      } else if (writer.append(tuple, timestamp)) {
        recorder.sealFull(this);
      }
    } catch (RuntimeException | Error e) {
      recorder.switchOff(e);
    }
  }
}
