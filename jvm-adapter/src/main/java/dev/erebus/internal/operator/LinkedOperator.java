package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * An operator with one input, of which nothing is recorded but what provenance needs, and samples
 * for its mappings. A kind may extend it, to record more.
 */
public class LinkedOperator<I, O> extends OneInputDelegate<I, O> {
  private static final long serialVersionUID = 1L;

  /** Which earlier tuples an output may come of. */
  public enum Scope {
    /** Any that its subtask has taken. */
    SUBTASK,
    /** Any of its key. */
    KEY,
    /** All of its key. */
    ROLLING
  }

  private final transient KeySamples samples;

  public LinkedOperator(Maker<O> maker, Watch watch, Scope scope) {
    super(maker, watch, true);
    samples =
        new KeySamples(
            maker,
            recorder,
            watch.sides(),
            scope == Scope.SUBTASK ? KeySamples.NO_KEY : this::getCurrentKey);
    if (scope == Scope.ROLLING) {
      samples.setRolling();
    }
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    arrived(0, element);
    samples.arrived(element.getValue(), element.getTimestamp());
    input.processElement(element);
  }

  @Override
  public void gave(int bit, Object tuple, long timestamp) {
    samples.gave(bit, tuple, timestamp);
  }
}
