package dev.erebus.internal.operator;

import dev.erebus.internal.flink.WindowFacts;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.internal.InternalAppendingState;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.operators.windowing.WindowOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Flink's window operator as a join uses it, with the same state and output, and observed. */
public final class WatchedJoin<K, I, O> extends WindowOperator<K, I, Iterable<I>, O, TimeWindow> {
  private static final long serialVersionUID = 1L;

  private final WindowFacts windows;
  private final Watch watch;
  private transient Recorder recorder;
  private transient JoinObserver observer;
  private transient InternalAppendingState<K, TimeWindow, I, ?, Iterable<I>> contents;

  public WatchedJoin(
      WindowOperator<K, I, Iterable<I>, O, TimeWindow> original,
      TypeSerializer<K> keySerializer,
      WindowFacts windows,
      Watch watch) {
    super(
        original.getWindowAssigner(),
        new TimeWindow.Serializer(),
        original.getKeySelector(),
        keySerializer,
        original.getStateDescriptor(),
        original.getUserFunction(),
        original.getTrigger(),
        windows.lateness,
        null);
    this.windows = windows;
    this.watch = watch;
  }

  @Override
  @SuppressWarnings("unchecked")
  public void open() throws Exception {
    recorder = new Recorder(watch);
    observer = new JoinObserver(recorder, windows);
    super.open();
    contents =
        (InternalAppendingState<K, TimeWindow, I, ?, Iterable<I>>)
            getOrCreateKeyedState(windowSerializer, getStateDescriptor());
    recorder.open(getContainingTask().getEnvironment(), getProcessingTimeService());
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    if (recorder.isOn() && element.hasTimestamp()) {
      long timestamp = element.getTimestamp();
      recorder.saw(timestamp);
      try {
        observer.arrived(
            getCurrentKey(),
            element.getValue(),
            timestamp,
            internalTimerService.currentWatermark());
      } catch (RuntimeException | Error e) {
        recorder.switchOff(e);
      }
    }
    super.processElement(element);
  }

  @Override
  public void onEventTime(InternalTimer<K, TimeWindow> timer) throws Exception {
    TimeWindow window = timer.getNamespace();
    if (recorder.isOn() && isCleanupTime(window, timer.getTimestamp())) {
      try {
        observer.closing(timer.getKey(), window, () -> contentsOf(window));
      } catch (Exception | Error e) {
        recorder.switchOff(e);
      }
    }
    super.onEventTime(timer);
  }

  private Iterable<I> contentsOf(TimeWindow window) throws Exception {
    contents.setCurrentNamespace(window);
    return contents.get();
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
