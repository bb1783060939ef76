package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.flink.TwoInputsOfFlink2;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/** A stand-in for an operator with two inputs. By itself it records only what provenance needs. */
abstract class TwoInputDelegate<L, R, O> extends Delegate<O> implements TwoInputsOfFlink2<L, R, O> {
  private static final long serialVersionUID = 1L;

  final transient TwoInputStreamOperator<L, R, O> inputs;

  @SuppressWarnings("unchecked")
  TwoInputDelegate(Maker<O> maker, Watch watch) {
    super(maker, watch, true);
    inputs = (TwoInputStreamOperator<L, R, O>) operator;
  }

  @Override
  public final TwoInputStreamOperator<L, R, O> original() {
    return inputs;
  }

  @Override
  public void processElement1(StreamRecord<L> element) throws Exception {
    arrived(0, element);
    inputs.processElement1(element);
  }

  @Override
  public void processElement2(StreamRecord<R> element) throws Exception {
    arrived(1, element);
    inputs.processElement2(element);
  }

  @Override
  public void processWatermark1(Watermark mark) throws Exception {
    inputs.processWatermark1(mark);
  }

  @Override
  public void processWatermark2(Watermark mark) throws Exception {
    inputs.processWatermark2(mark);
  }

  @Override
  public void processWatermarkStatus1(WatermarkStatus status) throws Exception {
    inputs.processWatermarkStatus1(status);
  }

  @Override
  public void processWatermarkStatus2(WatermarkStatus status) throws Exception {
    inputs.processWatermarkStatus2(status);
  }

  @Override
  public void processLatencyMarker1(LatencyMarker marker) throws Exception {
    inputs.processLatencyMarker1(marker);
  }

  @Override
  public void processLatencyMarker2(LatencyMarker marker) throws Exception {
    inputs.processLatencyMarker2(marker);
  }

  @Override
  public void processRecordAttributes1(RecordAttributes attributes) throws Exception {
    inputs.processRecordAttributes1(attributes);
  }

  @Override
  public void processRecordAttributes2(RecordAttributes attributes) throws Exception {
    inputs.processRecordAttributes2(attributes);
  }
}
