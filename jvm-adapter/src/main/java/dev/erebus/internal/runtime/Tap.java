package dev.erebus.internal.runtime;

import dev.erebus.internal.record.BatchWriter;

/** Collects the tuples of one input that are recorded for one reason. It never throws. */
public final class Tap {
  private final Recorder recorder;
  final int side;
  final Reason reason;

  /** Null until the first tuple, since many taps never get one, and once recording is off. */
  BatchWriter writer;

  Tap(Recorder recorder, int side, Reason reason) {
    this.recorder = recorder;
    this.side = side;
    this.reason = reason;
  }

  /** Copies the tuple's fields; the caller may change or reuse it afterwards. */
  public void record(Object tuple, long timestamp) {
    try {
      if ((writer != null || recorder.equip(this)) && writer.append(tuple, timestamp)) {
        recorder.sealFull(this);
      }
    } catch (RuntimeException | Error e) {
      recorder.switchOff(e);
    }
  }
}
