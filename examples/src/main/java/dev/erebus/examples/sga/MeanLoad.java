package dev.erebus.examples.sga;

import org.apache.flink.api.common.functions.AggregateFunction;

/** Averages the readings of one key: a household for AG1, a plug for AG2. */
public abstract class MeanLoad<R> implements AggregateFunction<Reading, MeanLoad.Sum, R> {
  private static final long serialVersionUID = 1L;

  private MeanLoad() {}

  /** The accumulator. It carries the key, so that no window function is needed to add it. */
  public static final class Sum {
    public int house;
    public int household;
    public int plug;
    public double watts;
    public int readings;
  }

  @Override
  public Sum createAccumulator() {
    return new Sum();
  }

  @Override
  public Sum add(Reading reading, Sum sum) {
    sum.house = reading.house;
    sum.household = reading.household;
    sum.plug = reading.plug;
    sum.watts += reading.usage;
    sum.readings++;
    return sum;
  }

  @Override
  public Sum merge(Sum one, Sum other) {
    if (one.readings == 0) {
      return other;
    }
    one.watts += other.watts;
    one.readings += other.readings;
    return one;
  }

  static final class PerHousehold extends MeanLoad<HouseholdUsage> {
    private static final long serialVersionUID = 1L;

    @Override
    public HouseholdUsage getResult(Sum sum) {
      return new HouseholdUsage(sum.house, sum.household, sum.watts / sum.readings);
    }
  }

  static final class PerPlug extends MeanLoad<PlugUsage> {
    private static final long serialVersionUID = 1L;

    @Override
    public PlugUsage getResult(Sum sum) {
      return new PlugUsage(sum.house, sum.household, sum.plug, sum.watts / sum.readings);
    }
  }
}
