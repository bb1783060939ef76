package dev.erebus.internal.operator;

import dev.erebus.internal.runtime.Held;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Flink's filter, recording the tuples that it rejects, as they came. */
public final class WatchedFilter<T> extends StreamFilter<T> {
  private static final long serialVersionUID = 1L;

  private final Watch watch;
  private transient Recorder recorder;
  private transient Tap rejected;
  private transient Held before;

  public WatchedFilter(FilterFunction<T> function, Watch watch) {
    super(function);
    this.watch = watch;
  }

  @Override
  public void open() throws Exception {
    recorder = new Recorder(watch);
    rejected = recorder.tap(0, "filtered");
    before = Held.whereChanging(recorder, 0);
    super.open();
    recorder.open(
        getContainingTask().getEnvironment(), getProcessingTimeService(), getMetricGroup());
  }

  @Override
  public void processElement(StreamRecord<T> element) throws Exception {
    long timestamp = element.getTimestamp();
    recorder.saw(timestamp);
    T tuple = element.getValue();
    before.hold(tuple);
    if (userFunction.filter(tuple)) {
      before.clear();
      output.collect(element);
    } else {
      before.recordArrival(rejected, tuple, timestamp);
      before.clear();
    }
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    super.processWatermark(mark);
    recorder.watermark(mark.getTimestamp());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    super.prepareSnapshotPreBarrier(checkpoint);
    recorder.checkpointBegins(checkpoint);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    recorder.checkpointCompleted(checkpoint);
  }

  @Override
  public void finish() throws Exception {
    super.finish();
    recorder.finish();
  }

  @Override
  public void close() throws Exception {
    if (recorder != null) {
      recorder.close();
    }
    super.close();
  }
}
