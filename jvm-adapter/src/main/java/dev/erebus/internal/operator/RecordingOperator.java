package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Reason;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Records every input of a sink as a result. */
public final class RecordingOperator<I, O> extends OneInputDelegate<I, O> {
  private static final long serialVersionUID = 1L;

  private final transient Tap results = recorder.tap(0, Reason.RESULT);

  public RecordingOperator(Maker<O> maker, Watch watch) {
    super(maker, watch, false);
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    long timestamp = element.getTimestamp();
    recorder.saw(timestamp);
    results.recordArrival(element.getValue(), timestamp);
    input.processElement(element);
  }
}
