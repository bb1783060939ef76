package dev.erebus.internal.runtime;

import dev.erebus.internal.bridge.Native;
import dev.erebus.internal.record.BatchWriter;

/** A watched filter's probe and its worker, with no task. It is here to reach {@link Worker}. */
public final class LoneProbe {
  private final Recorder recorder;
  private final Worker worker;
  private final BatchWriter writer;
  private final Probe probe;
  private final int filtered;

  public LoneProbe(Watch watch) {
    recorder = new Recorder(watch);
    worker = Worker.join(watch.run, this, recorder);
    filtered = watch.tap("filtered").id;
    writer = new BatchWriter(watch.inputs[0]);
    probe =
        new Probe(
            worker.handle,
            Native.openProbe(
                worker.handle, watch.operator, 0, 0, 1, 0, -1, 0, System.currentTimeMillis()));
  }

  public void record(Object tuple, long timestamp) {
    if (writer.append(tuple, timestamp)) {
      probe.push(filtered, 0, writer);
    }
  }

  /** Returns once the counts are in the channel. */
  public void close() throws InterruptedException {
    while (!probe.end()) {
      worker.wake();
      Thread.sleep(10);
    }
    worker.leave(this, recorder);
  }
}
