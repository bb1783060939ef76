package dev.erebus.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.erebus.internal.flink.Tracer;
import dev.erebus.internal.flink.WindowFacts;
import dev.erebus.internal.flink.WindowParts;
import dev.erebus.internal.runtime.Links;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Samples;
import dev.erebus.internal.runtime.Watch;
import java.io.IOException;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.internal.InternalAppendingState;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.api.windowing.assigners.MergingWindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.streaming.runtime.operators.windowing.WindowOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Flink's window operator, with the same state and output, and observed. */
public final class WatchedWindow<K, I, A, O, W extends Window>
    extends WindowOperator<K, I, A, O, W> {
  private static final long serialVersionUID = 1L;

  private final Watch watch;

  /** Null unless the windows are tumbling or sliding. */
  private final @Nullable WindowFacts fixed;

  private final @Nullable Long leastDelay;
  private final boolean findsUnmatched;
  private final boolean mayGiveNothing;
  private final boolean joinsPairs;
  private final boolean followsTimestamps;

  private transient Recorder recorder;
  private transient Tracer tracer;
  private transient WindowTaps taps;
  private transient PassedOver passedOver;
  private transient @Nullable Census census;
  private transient @Nullable JoinObserver join;
  private transient @Nullable Firings firings;
  private transient @Nullable WindowLinks links;

  /** Null unless it has mappings, as is the next. */
  private transient @Nullable Samples samples;

  private transient @Nullable WindowSamples sampling;
  private transient InternalAppendingState<K, W, I, A, A> contents;

  // What the tuple or timer at hand has come to.
  private transient @Nullable W window;
  private transient long timestamp;
  private transient boolean hasMissedAWindow;
  private transient boolean hasEnteredAWindow;

  public WatchedWindow(WindowParts<K, I, A, O, W> parts, Watch watch) {
    super(
        parts.assigner,
        parts.windowSerializer,
        parts.keySelector,
        parts.keySerializer,
        parts.chooses() ? parts.stateWith(Contest::new) : parts.state,
        parts.function,
        parts.trigger,
        parts.lateness,
        parts.lateTag);
    this.watch = watch;
    fixed = parts.fixed;
    leastDelay = parts.leastDelay;
    findsUnmatched = parts.findsUnmatched();
    mayGiveNothing = parts.mayGiveNothing();
    joinsPairs = parts.joinsPairs();
    followsTimestamps = parts.followsTimestamps();
  }

  @Override
  @SuppressWarnings("unchecked")
  public void open() throws Exception {
    recorder = new Recorder(watch);
    tracer = new Tracer(recorder, watch);
    passedOver = new PassedOver(recorder, watch, tracer, this::getCurrentKey);
    taps = new WindowTaps(recorder, watch, lateDataOutputTag);
    join =
        findsUnmatched
            ? new JoinObserver(
                recorder, requireNonNull(fixed), getKeyedStateBackend().getKeySerializer())
            : null;
    samples = Samples.of(recorder, watch.sides());
    if (mayGiveNothing || watch.hasLinks() || samples != null) {
      listenToOutput();
    }
    Object reducer = WindowParts.reducerOf(getStateDescriptor());
    if (reducer instanceof Contest) {
      ((Contest<?>) reducer).listener = (loser, winner) -> taps.superseded(loser, winner, stamp());
    }
    super.open();
    contents =
        (InternalAppendingState<K, W, I, A, A>)
            getOrCreateKeyedState(windowSerializer, getStateDescriptor());
    recorder.open(
        getContainingTask().getEnvironment(), getProcessingTimeService(), getMetricGroup());
    if (firings != null || links != null || sampling != null) {
      FiringState<K, W, I, A> telling = new FiringState<>(contents, new Observer());
      recorder.guarded(() -> WindowParts.replaceState(this, telling));
    }
    if (links != null && joinsPairs) {
      recorder.guarded(() -> requireNonNull(links).countPairsOf(userFunction));
    }
    recorder.guarded(this::observeCalls);
  }

  private void observeCalls() {
    census = Census.start(recorder, this);
    ObservedTrigger.install(this, recorder, watch, census);
    if (firings != null && !joinsPairs) {
      tracer.start(this, passedOver);
    } else {
      watch.noteTracing(null, null);
    }
  }

  private void listenToOutput() {
    Links linked = Links.of(recorder, watch);
    Outputs<O> outputs = new Outputs<>(output, watch, new Observer());
    output = outputs.linkedTo(linked, this::getCurrentKey);
    StateDescriptor.Type stateType = getStateDescriptor().getType();
    boolean merges = windowAssigner instanceof MergingWindowAssigner;
    if (mayGiveNothing) {
      firings =
          new Firings(recorder, tracer, taps, outputs, stateType, watch.sides(), findsUnmatched);
    }
    if (samples != null) {
      boolean folds = stateType != StateDescriptor.Type.LIST;
      sampling = new WindowSamples(recorder, samples, watch.sides(), folds, joinsPairs, merges);
    }
    if (linked != null) {
      links = new WindowLinks(linked, watch.sides() == 2, !followsTimestamps, merges);
    }
  }

  /** Follows what Flink does with the windows' state, and what their function gives. */
  private final class Observer implements FiringState.Listener, Outputs.Listener {
    @Override
    public void adding(Object namespace, Object tuple) {
      try {
        if (sampling != null) {
          sampling.adding(getCurrentKey(), namespace, tuple, timestamp, contents);
        }
      } catch (Exception | Error e) {
        recorder.switchOff(e);
      }
    }

    @Override
    public void firing(Object namespace, @Nullable Object fired) {
      try {
        if (firings != null && recorder.isOn()) {
          firings.begin(getCurrentKey(), fired, stampOnceFired());
          passedOver.firing(requireNonNull(window));
          passedOver.holds(fired);
        }
        if (links != null) {
          links.firing(requireNonNull(window), fired);
        }
        if (sampling != null) {
          sampling.firing(getCurrentKey(), namespace, fired);
        }
      } catch (RuntimeException | Error e) {
        recorder.switchOff(e);
      }
    }

    @Override
    public void cleared(Object namespace) {
      passedOver.holds(null);
      if (links != null) {
        links.cleared(getCurrentKey(), requireNonNull(window));
      }
      if (sampling != null) {
        sampling.cleared(getCurrentKey(), namespace);
      }
    }

    @Override
    public void gave(int bit, Object tuple, long stamp) {
      if (samples != null) {
        samples.gave(bit, tuple, stamp);
      }
    }
  }

  /**
   * A window keeps no timestamps, so its tuples are recorded with its result's. Where windows
   * merge, the first timestamp is the one that surely lies within any range that could lead to it.
   */
  private long stamp() {
    if (window instanceof TimeWindow) {
      return fixed != null ? window.maxTimestamp() : ((TimeWindow) window).getStart();
    }
    return recorder.stamp(timestamp);
  }

  /** A session that fires has an end, from which the engine gets back to its result's timestamp. */
  private long stampOnceFired() {
    return fixed == null && leastDelay != null
        ? requireNonNull(window).maxTimestamp() - leastDelay
        : stamp();
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    I tuple = element.getValue();
    timestamp = element.getTimestamp();
    window = null;
    hasMissedAWindow = false;
    hasEnteredAWindow = false;
    recorder.saw(timestamp);
    try {
      if (join != null && recorder.isOn() && timestamp != Long.MIN_VALUE) {
        join.arrived(getCurrentKey(), tuple, timestamp, internalTimerService.currentWatermark());
      }
      if (links != null && recorder.isOn()) {
        links.begin(getCurrentKey(), tuple, timestamp);
      }
    } catch (IOException | RuntimeException | Error e) {
      recorder.switchOff(e);
    }
    // Only a tuple that the watermark has passed can miss a window.
    boolean mayBeLate =
        windowAssigner.isEventTime() && timestamp <= internalTimerService.currentWatermark();
    if (mayBeLate) {
      taps.hold(tuple);
    }
    super.processElement(element);
    if (links != null) {
      links.end();
    }
    if (hasMissedAWindow && hasEnteredAWindow) {
      taps.partlyLate(getCurrentKey(), tuple, timestamp, internalTimerService.currentWatermark());
    }
    if (mayBeLate) {
      taps.release(tuple);
    }
    endFiring();
  }

  /** Flink asks this of each window just before it adds the tuple. */
  @Override
  protected boolean isWindowLate(W assigned) {
    boolean isLate = super.isWindowLate(assigned);
    window = assigned;
    hasMissedAWindow |= isLate;
    hasEnteredAWindow |= !isLate;
    if (links != null && !isLate) {
      links.enters(getCurrentKey(), assigned);
    }
    return isLate;
  }

  /** Flink asks this only of a tuple that no window took, and then counts it as late. */
  @Override
  protected boolean isElementLate(StreamRecord<I> element) {
    boolean isLate = super.isElementLate(element);
    if (isLate) {
      taps.late(
          getCurrentKey(),
          element.getValue(),
          timestamp,
          internalTimerService.currentWatermark(),
          false);
    }
    return isLate;
  }

  @Override
  public void onEventTime(InternalTimer<K, W> timer) throws Exception {
    window = timer.getNamespace();
    if (join != null && recorder.isOn() && isCleanupTime(window, timer.getTimestamp())) {
      try {
        join.closing(timer.getKey(), (TimeWindow) window, this::tuplesOfWindow);
      } catch (Exception | Error e) {
        recorder.switchOff(e);
      }
    }
    super.onEventTime(timer);
    endFiring();
  }

  @Override
  public void onProcessingTime(InternalTimer<K, W> timer) throws Exception {
    window = timer.getNamespace();
    super.onProcessingTime(timer);
    endFiring();
  }

  private void endFiring() {
    if (samples != null) {
      samples.end();
    }
    if (firings != null) {
      try {
        firings.end();
      } catch (RuntimeException | Error e) {
        recorder.switchOff(e);
      }
    }
  }

  private Iterable<?> tuplesOfWindow() throws Exception {
    contents.setCurrentNamespace(window);
    return (Iterable<?>) contents.get();
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    super.processWatermark(mark);
    recorder.watermark(mark.getTimestamp());
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    super.prepareSnapshotPreBarrier(checkpoint);
    noteClosedWindows();
    recorder.checkpointBegins(checkpoint);
  }

  private void noteClosedWindows() {
    if (links != null) {
      links.checkpointAt(internalTimerService.currentWatermark());
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    setCountingPairs(false);
    tracer.runWithOriginal(() -> super.snapshotState(context));
    setCountingPairs(true);
  }

  private void setCountingPairs(boolean isCounting) {
    if (links != null) {
      links.setCounting(isCounting);
    }
  }

  @Override
  public void notifyCheckpointAborted(long checkpoint) throws Exception {
    tracer.runWithOriginal(() -> super.notifyCheckpointAborted(checkpoint));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    tracer.runWithOriginal(() -> super.notifyCheckpointComplete(checkpoint));
    recorder.checkpointCompleted(checkpoint);
  }

  @Override
  public void finish() throws Exception {
    tracer.runWithOriginal(super::finish);
    if (census != null) {
      census.inputEnded();
    }
    // A stop that drains the job takes its savepoint after this.
    noteClosedWindows();
    recorder.finish();
  }

  @Override
  public void close() throws Exception {
    if (recorder == null) {
      super.close();
      return;
    }
    recorder.close();
    setCountingPairs(false);
    tracer.runWithOriginal(super::close);
  }
}
