package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.flink.OneInputOfFlink2;
import dev.erebus.internal.runtime.Idling;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** A stand-in for an operator with one input. */
abstract class OneInputDelegate<I, O> extends Delegate<O>
    implements OneInputOfFlink2<I, O>, Idling {
  private static final long serialVersionUID = 1L;

  final transient OneInputStreamOperator<I, O> input;
  private transient volatile boolean isIdle;

  @SuppressWarnings("unchecked")
  OneInputDelegate(Maker<O> maker, Watch watch, boolean listensToOutput) {
    super(maker, watch, listensToOutput);
    input = (OneInputStreamOperator<I, O>) operator;
  }

  @Override
  public final OneInputStreamOperator<I, O> original() {
    return input;
  }

  @Override
  public void setKeyContextElement(StreamRecord<I> element) throws Exception {
    input.setKeyContextElement(element);
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    input.processWatermark(mark);
    if (outputs == null) {
      passedOn(mark.getTimestamp());
    }
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    input.processWatermarkStatus(status);
    isIdle = status.isIdle();
  }

  @Override
  public final boolean isIdle() {
    return isIdle;
  }

  @Override
  public void processLatencyMarker(LatencyMarker marker) throws Exception {
    input.processLatencyMarker(marker);
  }

  @Override
  public void processRecordAttributes(RecordAttributes attributes) throws Exception {
    input.processRecordAttributes(attributes);
  }
}
