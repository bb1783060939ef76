package dev.erebus.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** A keyed function with one input. Its calls bear on each other, so all are recorded by key. */
public final class WatchedKeyed<I, O> extends OneInputDelegate<I, O> {
  private static final long serialVersionUID = 1L;

  private final transient Tap seen = recorder.tap(0, "seen");
  private final transient Tap given = recorder.tap(1, "emitted");
  private final transient Diversions aside = new Diversions(recorder, 0, "aside");
  private final transient KeySamples samples;
  private final transient CallLog calls =
      new CallLog(recorder, tracer, 1, this::getCurrentKey, requireNonNull(outputs)::takeReached);
  private transient @Nullable Census census;

  public WatchedKeyed(Maker<O> maker, Watch watch) {
    super(maker, watch, true);
    samples = new KeySamples(maker, recorder, 1, this::getCurrentKey);
  }

  @Override
  public void open() throws Exception {
    super.open();
    tracer.start(operator, calls);
    recorder.guarded(() -> census = Census.start(recorder, operator));
  }

  @Override
  void finished() {
    if (census != null) {
      census.inputEnded();
    }
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    arrived(0, element);
    long stamp = recorder.stamp(element.getTimestamp());
    calls.begin();
    seen.key(getCurrentKey()).record(element.getValue(), stamp);
    samples.arrived(element.getValue(), element.getTimestamp());
    input.processElement(element);
    calls.end(0, stamp);
  }

  @Override
  public void gave(int bit, Object tuple, long timestamp) {
    samples.gave(bit, tuple, timestamp);
  }

  @Override
  public void emitted(Object tuple, long timestamp) {
    given.key(getCurrentKey()).recordArrival(tuple, timestamp);
  }

  @Override
  public void emittedAside(int bit, long timestamp) {
    aside.to(bit).key(getCurrentKey()).recordArrival(null, timestamp);
  }
}
