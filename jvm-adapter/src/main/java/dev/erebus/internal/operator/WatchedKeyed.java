package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A keyed function with one input. What it drops cannot be known, so all is recorded by key. */
public final class WatchedKeyed<I, O> extends OneInputDelegate<I, O> {
  private static final long serialVersionUID = 1L;

  private final transient Tap seen = recorder.tap(0, "seen");
  private final transient Tap given = recorder.tap(1, "emitted");
  private final transient Diversions aside = new Diversions(recorder, 0, "aside");
  private final transient KeySamples samples;

  public WatchedKeyed(Maker<O> maker, Watch watch) {
    super(maker, watch, true);
    samples = new KeySamples(maker, recorder, 1, this::getCurrentKey);
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    arrived(0, element);
    seen.key(getCurrentKey()).recordArrival(element.getValue(), element.getTimestamp());
    samples.arrived(element.getValue(), element.getTimestamp());
    input.processElement(element);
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
