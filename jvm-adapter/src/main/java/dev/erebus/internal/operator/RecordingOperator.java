package dev.erebus.internal.operator;

import dev.erebus.internal.runtime.Reason;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.KeyContextHandler;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorAttributes;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.api.operators.YieldingOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;

/**
 * Records every input of another operator as a result. It delegates, because Flink's sink operators
 * cannot be extended by one class on both versions.
 */
public final class RecordingOperator<I, O>
    implements OneInputStreamOperator<I, O>,
        BoundedOneInput,
        KeyContextHandler,
        YieldingOperator<O> {
  private static final long serialVersionUID = 1L;

  // It is made on the TaskManager, and never serialised.
  private final transient OneInputStreamOperator<I, O> delegate;
  private final transient StreamOperatorParameters<O> parameters;
  private final transient Recorder recorder;
  private final transient Tap results;

  public RecordingOperator(
      OneInputStreamOperator<I, O> delegate, StreamOperatorParameters<O> parameters, Watch watch) {
    this.delegate = delegate;
    this.parameters = parameters;
    recorder = new Recorder(watch);
    results = recorder.tap(0, Reason.RESULT);
  }

  @Override
  public void open() throws Exception {
    delegate.open();
    recorder.open(
        parameters.getContainingTask().getEnvironment(), parameters.getProcessingTimeService());
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    long timestamp = element.getTimestamp();
    recorder.saw(timestamp);
    results.record(element.getValue(), timestamp);
    delegate.processElement(element);
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    delegate.processWatermark(mark);
    recorder.watermark(mark.getTimestamp());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    delegate.prepareSnapshotPreBarrier(checkpoint);
    recorder.checkpointBegins(checkpoint);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    delegate.notifyCheckpointComplete(checkpoint);
    recorder.checkpointCompleted(checkpoint);
  }

  @Override
  public void finish() throws Exception {
    delegate.finish();
    recorder.finish();
  }

  @Override
  public void close() throws Exception {
    recorder.close();
    delegate.close();
  }

  @Override
  public void endInput() throws Exception {
    if (delegate instanceof BoundedOneInput) {
      ((BoundedOneInput) delegate).endInput();
    }
  }

  @Override
  public boolean hasKeyContext1() {
    return !(delegate instanceof KeyContextHandler)
        || ((KeyContextHandler) delegate).hasKeyContext1();
  }

  @Override
  public void setMailboxExecutor(MailboxExecutor executor) {
    if (delegate instanceof YieldingOperator) {
      ((YieldingOperator<?>) delegate).setMailboxExecutor(executor);
    }
  }

  @Override
  public void initializeState(StreamTaskStateInitializer initializer) throws Exception {
    delegate.initializeState(initializer);
  }

  @Override
  public OperatorSnapshotFutures snapshotState(
      long checkpoint, long timestamp, CheckpointOptions options, CheckpointStreamFactory storage)
      throws Exception {
    return delegate.snapshotState(checkpoint, timestamp, options, storage);
  }

  @Override
  public void notifyCheckpointAborted(long checkpoint) throws Exception {
    delegate.notifyCheckpointAborted(checkpoint);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    delegate.processWatermarkStatus(status);
  }

  @Override
  public void processLatencyMarker(LatencyMarker marker) throws Exception {
    delegate.processLatencyMarker(marker);
  }

  @Override
  public void processRecordAttributes(RecordAttributes attributes) throws Exception {
    delegate.processRecordAttributes(attributes);
  }

  @Override
  public void setKeyContextElement1(StreamRecord<?> element) throws Exception {
    delegate.setKeyContextElement1(element);
  }

  @Override
  public void setKeyContextElement2(StreamRecord<?> element) throws Exception {
    delegate.setKeyContextElement2(element);
  }

  @Override
  public void setCurrentKey(Object key) {
    delegate.setCurrentKey(key);
  }

  @Override
  public Object getCurrentKey() {
    return delegate.getCurrentKey();
  }

  @Override
  public OperatorMetricGroup getMetricGroup() {
    return delegate.getMetricGroup();
  }

  @Override
  public OperatorID getOperatorID() {
    return delegate.getOperatorID();
  }

  @Override
  public OperatorAttributes getOperatorAttributes() {
    return delegate.getOperatorAttributes();
  }
}
