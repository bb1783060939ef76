package dev.erebus.internal.flink;

import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;

/** As {@link OneInputOfFlink2}, for an operator with two inputs. */
public interface TwoInputsOfFlink2<L, R, O> extends TwoInputStreamOperator<L, R, O> {
  /** The job's own operator. */
  TwoInputStreamOperator<L, R, O> original();

  @Override
  default void processWatermark1(WatermarkEvent event) throws Exception {
    original().processWatermark1(event);
  }

  @Override
  default void processWatermark2(WatermarkEvent event) throws Exception {
    original().processWatermark2(event);
  }
}
