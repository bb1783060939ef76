package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Reason;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * A flatMap or a process function with no key. It records the tuples that gave no output, and with
 * side outputs, which of them each tuple reached.
 */
public final class WatchedFlatMap<I, O> extends OneInputDelegate<I, O> {
  private static final long serialVersionUID = 1L;

  /** Each combination of outputs takes a batch's memory. */
  private static final int MAX_COMBINATIONS = 16;

  private final transient Tap silent = recorder.tap(0, Reason.NO_OUTPUT);
  private final transient Tap[] diverted = new Tap[MAX_COMBINATIONS];
  private final transient int[] combinations = new int[MAX_COMBINATIONS];

  /** Null unless it serialises for a sink. */
  private final transient Tap results;

  /** With one output, Flink's count tells as much as listening does, and costs less. */
  private final transient Counter recordsOut;

  public WatchedFlatMap(Maker<O> maker, Watch watch, boolean serialises) {
    super(maker, watch, watch.hasSideOutputs());
    results = serialises ? recorder.tap(0, Reason.RESULT) : null;
    recordsOut = operator.getMetricGroup().getIOMetricGroup().getNumRecordsOutCounter();
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    I tuple = element.getValue();
    long timestamp = element.getTimestamp();
    recorder.saw(timestamp);
    if (results != null) {
      results.recordArrival(tuple, timestamp);
    }
    long before = recordsOut.getCount();
    input.processElement(element);
    if (outputs != null) {
      tapFor(outputs.takeReached()).recordArrival(tuple, timestamp);
    } else if (recordsOut.getCount() == before) {
      silent.recordArrival(tuple, timestamp);
    }
  }

  /** Past the limit, a tuple counts as having reached nothing, so that it is never missed. */
  private Tap tapFor(int reached) {
    for (int at = 0; reached != 0 && at < MAX_COMBINATIONS; at++) {
      if (diverted[at] == null) {
        diverted[at] = recorder.tap(0, Reason.DIVERTED, reached);
        combinations[at] = reached;
      }
      if (combinations[at] == reached) {
        return diverted[at];
      }
    }
    return silent;
  }
}
