package dev.erebus.internal.operator;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** As {@link LinkedOperator}, for two inputs. */
public final class LinkedPair<L, R, O> extends TwoInputDelegate<L, R, O> {
  private static final long serialVersionUID = 1L;

  private final transient KeySamples samples;

  public LinkedPair(Maker<O> maker, Watch watch) {
    super(maker, watch);
    samples = new KeySamples(maker, recorder, 2, KeySamples.NO_KEY);
  }

  @Override
  public void processElement1(StreamRecord<L> element) throws Exception {
    samples.arrived(0, element.getValue(), element.getTimestamp());
    super.processElement1(element);
    samples.left();
  }

  @Override
  public void processElement2(StreamRecord<R> element) throws Exception {
    samples.arrived(1, element.getValue(), element.getTimestamp());
    super.processElement2(element);
    samples.left();
  }

  @Override
  public void gave(int bit, Object tuple, long timestamp) {
    samples.gave(bit, tuple, timestamp);
  }
}
