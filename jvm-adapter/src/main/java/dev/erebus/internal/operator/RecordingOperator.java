package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Records as a result every input of a sink that it does not throw on. */
public final class RecordingOperator<I, O> extends OneInputDelegate<I, O> {
  private static final long serialVersionUID = 1L;

  private final transient Tap results = recorder.tap(0, "result");

  public RecordingOperator(Maker<O> maker, Watch watch) {
    super(maker, watch, false);
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    long timestamp = element.getTimestamp();
    recorder.saw(timestamp);
    results.offer(element.getValue(), timestamp);
    boolean isTaken = false;
    try {
      input.processElement(element);
      isTaken = true;
    } finally {
      results.settle(isTaken);
    }
  }
}
