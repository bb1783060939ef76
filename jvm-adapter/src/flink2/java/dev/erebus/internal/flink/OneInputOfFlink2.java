package dev.erebus.internal.flink;

import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;

/**
 * Forwards the calls that Flink 2 has added to an operator with one input. Flink 1.20 never makes
 * them, so it never looks for the classes that they name.
 */
public interface OneInputOfFlink2<I, O> extends OneInputStreamOperator<I, O> {
  /** The job's own operator. */
  OneInputStreamOperator<I, O> original();

  @Override
  default void processWatermark(WatermarkEvent event) throws Exception {
    original().processWatermark(event);
  }
}
