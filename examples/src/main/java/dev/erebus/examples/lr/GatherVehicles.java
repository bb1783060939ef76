package dev.erebus.examples.lr;

import java.util.Arrays;
import org.apache.flink.api.common.functions.AggregateFunction;

/** AG2. It sorts the ids, because their order of arrival varies with the parallelism. */
final class GatherVehicles implements AggregateFunction<Stop, Standstill, Standstill> {
  private static final long serialVersionUID = 1L;

  @Override
  public Standstill createAccumulator() {
    return new Standstill(null, new int[0]);
  }

  @Override
  public Standstill add(Stop stop, Standstill standstill) {
    int[] vids = Arrays.copyOf(standstill.vids, standstill.count + 1);
    vids[standstill.count] = stop.vid;
    return new Standstill(stop.lastPos, vids);
  }

  @Override
  public Standstill merge(Standstill one, Standstill other) {
    throw new UnsupportedOperationException("tumbling windows never merge");
  }

  @Override
  public Standstill getResult(Standstill standstill) {
    Arrays.sort(standstill.vids);
    return standstill;
  }
}
