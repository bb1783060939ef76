package dev.erebus.internal.operator;

import dev.erebus.internal.flink.IntervalJoinParts;
import dev.erebus.internal.runtime.Links;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Samples;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.co.IntervalJoinOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.functions.StreamingFunctionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Flink's interval join, recording the tuples that were late, led to no output or led to only some.
 */
@SuppressWarnings(
    "NullAway.Init") // Recording is off unless open() has found both sides and the timers.
public final class WatchedIntervalJoin<K, L, R, O> extends IntervalJoinOperator<K, L, R, O>
    implements Outputs.Listener, PairFunction.Listener {
  private static final long serialVersionUID = 1L;

  private final IntervalJoinParts<L, R, O> parts;
  private final Watch watch;
  private transient Recorder recorder;
  private transient IntervalSide<L> left;
  private transient IntervalSide<R> right;
  private transient Outputs<O> outputs;
  private transient @Nullable Links links;

  /** Null unless it has mappings. */
  private transient @Nullable Samples samples;

  private transient int lateBits;
  private transient InternalTimerService<?> timers;
  private transient boolean isLeftArriving;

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
        new PairFunction<>(parts.function));
    this.parts = parts;
    this.watch = watch;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    StreamingFunctionUtils.restoreFunctionState(context, parts.function);
    super.initializeState(context);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    StreamingFunctionUtils.snapshotFunctionState(
        context, getOperatorStateBackend(), parts.function);
  }

  @Override
  public void open() throws Exception {
    recorder = new Recorder(watch);
    links = Links.of(recorder, watch);
    samples = Samples.of(recorder, 2);
    outputs = new Outputs<>(output, watch, this).linkedTo(links, this::getCurrentKey);
    output = outputs;
    lateBits = watch.bitOf(parts.leftLateTag) | watch.bitOf(parts.rightLateTag);
    ((PairFunction<L, R, O>) userFunction).listener = this;
    super.open();
    recorder.open(
        getContainingTask().getEnvironment(), getProcessingTimeService(), getMetricGroup());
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
          timers = IntervalJoinParts.timers(this);
          Census.start(recorder, this);
        });
  }

  @Override
  public void processElement1(StreamRecord<L> element) throws Exception {
    arrived(0, element);
    super.processElement1(element);
    flagJoined();
  }

  @Override
  public void processElement2(StreamRecord<R> element) throws Exception {
    arrived(1, element);
    super.processElement2(element);
    flagJoined();
  }

  private void arrived(int side, StreamRecord<?> element) {
    recorder.saw(element.getTimestamp());
    isLeftArriving = side == 0;
    if (links != null) {
      links.entered(side, getCurrentKey(), element.getValue(), element.getTimestamp());
    }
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
  public void pairing(Object one, long leftTimestamp, Object other, long rightTimestamp) {
    if (!recorder.isOn()) {
      return;
    }
    left.before.hold(one);
    right.before.hold(other);
    if (samples != null && recorder.takesSample()) {
      samples.take(0, one, leftTimestamp);
      samples.take(1, other, rightTimestamp);
      samples.send(0, Samples.WHOLE | Samples.ALL_WENT_IN);
      samples.send(1, Samples.WHOLE | Samples.ALL_WENT_IN);
    }
    if (links != null) {
      links.firing(leftTimestamp, rightTimestamp, 0);
      links.pair(
          isLeftArriving ? right.nextPosition(rightTimestamp) : left.nextPosition(leftTimestamp));
    }
  }

  @Override
  public void gave(int bit, Object tuple, long timestamp) {
    if (samples != null) {
      samples.gave(bit, tuple, timestamp);
    }
  }

  @Override
  public void paired(Object one, long leftTimestamp, Object other, long rightTimestamp) {
    int reached = outputs.takeReached();
    if (samples != null) {
      samples.end();
    }
    try {
      if (recorder.isOn()) {
        left.paired(leftTimestamp, isLeftArriving, reached != 0);
        right.paired(rightTimestamp, !isLeftArriving, reached != 0);
        // The flag cannot say which outputs a tuple reached.
        if (reached != 0 && !watch.isEveryOutput(reached | lateBits)) {
          left.diverted(getCurrentKey(), one, leftTimestamp, reached);
          right.diverted(getCurrentKey(), other, rightTimestamp, reached);
        } else if (reached == 0) {
          left.keepIfChanged(getCurrentKey(), one, leftTimestamp, isLeftArriving);
          right.keepIfChanged(getCurrentKey(), other, rightTimestamp, !isLeftArriving);
        }
        left.before.clear();
        right.before.clear();
      }
    } catch (Exception | Error e) {
      recorder.switchOff(e);
    }
  }

  /** Flink calls this for each late tuple, whether or not there is a side output. */
  @Override
  protected <T> void sideOutput(T tuple, long timestamp, boolean isLeft) {
    if (recorder.isOn()) {
      (isLeft ? left : right).late(getCurrentKey(), tuple, timestamp, timers.currentWatermark());
    }
    super.sideOutput(tuple, timestamp, isLeft);
    // That was not the next pair's output.
    outputs.takeReached();
  }

  @Override
  public void onEventTime(InternalTimer<K, String> timer) throws Exception {
    try {
      if (recorder.isOn()) {
        closing(timer);
      }
    } catch (Exception | Error e) {
      recorder.switchOff(e);
    }
    super.onEventTime(timer);
  }

  private void closing(InternalTimer<K, String> timer) throws Exception {
    boolean isLeft = IntervalJoinParts.cleansLeft(timer);
    long timestamp =
        timer.getTimestamp() + (isLeft ? -Math.max(parts.upper, 0) : Math.min(parts.lower, 0));
    (isLeft ? left : right).closing(timer.getKey(), timestamp);
    // Only then can more come with that timestamp, and not be late.
    if (links != null && timestamp >= timers.currentWatermark()) {
      links.cleared(isLeft ? 0 : 1, timer.getKey(), timestamp, timestamp);
    }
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
