package dev.erebus.internal.operator;

import dev.erebus.internal.flink.IntervalJoinParts;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.co.IntervalJoinOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/** Flink's interval join, recording the tuples that were late or that led to no output. */
public final class WatchedIntervalJoin<K, L, R, O> extends IntervalJoinOperator<K, L, R, O>
    implements Outputs.Listener {
  private static final long serialVersionUID = 1L;

  private final IntervalJoinParts<L, R, O> parts;
  private final Watch watch;
  private transient Recorder recorder;
  private transient IntervalSide<L> left;
  private transient IntervalSide<R> right;
  private transient ProcessJoinFunction<L, R, O>.Context pair;
  private transient InternalTimerService<?> timers;
  private transient boolean isSendingLate;

  public WatchedIntervalJoin(IntervalJoinParts<L, R, O> parts, Watch watch) {
    super(
        parts.lower,
        parts.upper,
        true,
        true,
        parts.leftLateTag,
        parts.rightLateTag,
        parts.leftSerializer,
        parts.rightSerializer,
        parts.function);
    this.parts = parts;
    this.watch = watch;
  }

  @Override
  public void open() throws Exception {
    recorder = new Recorder(watch);
    output = new Outputs<>(output, watch, this);
    super.open();
    recorder.open(getContainingTask().getEnvironment(), getProcessingTimeService());
    recorder.guarded(
        () -> {
          left =
              new IntervalSide<>(
                  IntervalJoinParts.leftBuffer(this), recorder, 0, watch.bitOf(parts.leftLateTag));
          right =
              new IntervalSide<>(
                  IntervalJoinParts.rightBuffer(this),
                  recorder,
                  1,
                  watch.bitOf(parts.rightLateTag));
          pair = IntervalJoinParts.context(this);
          timers = IntervalJoinParts.timers(this);
        });
  }

  @Override
  public void processElement1(StreamRecord<L> element) throws Exception {
    recorder.saw(element.getTimestamp());
    super.processElement1(element);
    flagJoined();
  }

  @Override
  public void processElement2(StreamRecord<R> element) throws Exception {
    recorder.saw(element.getTimestamp());
    super.processElement2(element);
    flagJoined();
  }

  private void flagJoined() {
    try {
      if (recorder.isOn()) {
        left.flagJoined();
        right.flagJoined();
      }
    } catch (Exception | Error e) {
      recorder.switchOff(e);
    }
  }

  @Override
  public void emitted(Object tuple, long timestamp) {
    pairGaveOutput();
  }

  private void pairGaveOutput() {
    if (recorder.isOn()) {
      left.joined(pair.getLeftTimestamp());
      right.joined(pair.getRightTimestamp());
    }
  }

  @Override
  public void emittedAside(OutputTag<?> tag) {
    if (!isSendingLate) {
      pairGaveOutput();
    }
  }

  /** Flink calls this for each late tuple, whether or not there is a side output. */
  @Override
  protected <T> void sideOutput(T tuple, long timestamp, boolean isLeft) {
    if (recorder.isOn()) {
      (isLeft ? left : right).late(getCurrentKey(), tuple, timestamp, timers.currentWatermark());
    }
    isSendingLate = true;
    super.sideOutput(tuple, timestamp, isLeft);
    isSendingLate = false;
  }

  @Override
  public void onEventTime(InternalTimer<K, String> timer) throws Exception {
    try {
      if (recorder.isOn() && IntervalJoinParts.cleansLeft(timer)) {
        left.closing(timer.getKey(), timer.getTimestamp() - Math.max(parts.upper, 0));
      } else if (recorder.isOn()) {
        right.closing(timer.getKey(), timer.getTimestamp() + Math.min(parts.lower, 0));
      }
    } catch (Exception | Error e) {
      recorder.switchOff(e);
    }
    super.onEventTime(timer);
  }

  @Override
  public void passedOn(long watermark) {
    recorder.watermark(watermark);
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
