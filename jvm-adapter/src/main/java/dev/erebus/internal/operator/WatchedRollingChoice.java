package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** A {@code maxBy} or {@code minBy} with no window, which gives the best so far for each tuple. */
public final class WatchedRollingChoice<T> extends OneInputDelegate<T, T> {
  private static final long serialVersionUID = 1L;

  private final transient SupersededTap losers = new SupersededTap(recorder);
  private transient @Nullable T latest;

  public WatchedRollingChoice(Maker<T> maker, Watch watch) {
    super(maker, watch, true);
  }

  @Override
  public void processElement(StreamRecord<T> element) throws Exception {
    arrived(0, element);
    latest = element.getValue();
    input.processElement(element);
  }

  @Override
  public void emitted(Object best, long timestamp) {
    if (best != latest) {
      losers.by(best).recordArrival(latest, timestamp);
    }
  }
}
