package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** An operator with one input, of which nothing is recorded but what provenance needs. */
public final class LinkedOperator<I, O> extends OneInputDelegate<I, O> {
  private static final long serialVersionUID = 1L;

  public LinkedOperator(Maker<O> maker, Watch watch) {
    super(maker, watch, true);
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    arrived(0, element);
    input.processElement(element);
  }
}
