package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Reason;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A map, of which samples of input and output go to check its mappings. */
public final class WatchedMap<I, O> extends OneInputDelegate<I, O> {
  private static final long serialVersionUID = 1L;

  private final transient Tap taken = recorder.tap(0, Reason.TAKEN);
  private final transient Tap given = recorder.tap(0, Reason.GIVEN);

  /** Null unless it serialises for a sink. */
  private final transient Tap results;

  private transient boolean isSampling;

  public WatchedMap(Maker<O> maker, Watch watch, boolean serialises) {
    super(maker, watch, true);
    results = serialises ? recorder.tap(0, Reason.RESULT) : null;
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    long timestamp = element.getTimestamp();
    arrived(0, element);
    if (results != null) {
      results.recordArrival(element.getValue(), timestamp);
    }
    if (recorder.takesSample()) {
      isSampling = true;
      recorder.sample(taken, element.getValue(), timestamp);
    }
    input.processElement(element);
  }

  @Override
  public void emitted(Object tuple, long timestamp) {
    if (isSampling) {
      isSampling = false;
      recorder.sample(given, tuple, timestamp);
    }
  }
}
