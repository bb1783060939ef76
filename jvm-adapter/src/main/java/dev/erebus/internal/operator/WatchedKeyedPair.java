package dev.erebus.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.erebus.internal.flink.KeyVisits;
import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * As {@link WatchedKeyed}, for two inputs. The second may be a broadcast, and both may lack a key.
 */
public final class WatchedKeyedPair<L, R, O> extends TwoInputDelegate<L, R, O> {
  private static final long serialVersionUID = 1L;

  private final transient Tap left = recorder.tap(0, "seen");
  private final transient Tap right = recorder.tap(1, "seen");
  private final transient Tap given = recorder.tap(2, "emitted");
  private final transient Diversions aside = new Diversions(recorder, 0, "aside");
  private final transient KeySamples samples;
  private final transient CallLog calls =
      new CallLog(recorder, tracer, 2, this::key, requireNonNull(outputs)::takeReached);
  private final transient boolean isKeyed;
  private final transient boolean takesBroadcast;
  private final transient boolean isFirstSubtask;
  private transient @Nullable Census census;
  private transient boolean isInBroadcast;
  private transient boolean isVisitingKeys;

  public WatchedKeyedPair(Maker<O> maker, Watch watch, boolean takesBroadcast) {
    super(maker, watch);
    this.takesBroadcast = takesBroadcast;
    isKeyed = watch.hasKey();
    samples = new KeySamples(maker, recorder, 2, isKeyed ? this::key : KeySamples.NO_KEY);
    isFirstSubtask = maker.parameters.getContainingTask().getIndexInSubtaskGroup() == 0;
  }

  @Override
  public void open() throws Exception {
    super.open();
    recorder.guarded(() -> KeyVisits.listen(operator, isVisiting -> isVisitingKeys = isVisiting));
    tracer.start(operator, calls);
    if (isKeyed) {
      recorder.guarded(() -> census = Census.start(recorder, operator));
    }
  }

  @Override
  void finished() {
    if (census != null) {
      census.inputEnded();
    }
  }

  @Override
  public void processElement1(StreamRecord<L> element) throws Exception {
    arrived(0, element);
    long stamp = recorder.stamp(element.getTimestamp());
    calls.begin();
    left.key(key()).record(element.getValue(), stamp);
    samples.arrived(0, element.getValue(), element.getTimestamp());
    inputs.processElement1(element);
    calls.end(0, stamp);
    samples.left();
  }

  @Override
  public void processElement2(StreamRecord<R> element) throws Exception {
    isInBroadcast = takesBroadcast;
    arrived(1, element);
    long stamp = recorder.stamp(element.getTimestamp());
    calls.begin();
    // Every subtask gets each broadcast tuple, which should count once.
    if (!isInBroadcast || isFirstSubtask) {
      right.key(key()).record(element.getValue(), stamp);
    }
    samples.arrived(1, element.getValue(), element.getTimestamp());
    inputs.processElement2(element);
    calls.end(1, stamp);
    samples.left();
    isInBroadcast = false;
  }

  @Override
  public void gave(int bit, Object tuple, long timestamp) {
    samples.gave(bit, tuple, timestamp);
  }

  @Override
  public void emitted(Object tuple, long timestamp) {
    given.key(key()).recordArrival(tuple, timestamp);
  }

  @Override
  public void emittedAside(int bit, long timestamp) {
    aside.to(bit).key(key()).recordArrival(null, timestamp);
  }

  /** During a broadcast, Flink's current key is one left over, unless it is visiting each. */
  @Override
  @Nullable Object key() {
    return !isKeyed || isInBroadcast && !isVisitingKeys ? null : getCurrentKey();
  }
}
