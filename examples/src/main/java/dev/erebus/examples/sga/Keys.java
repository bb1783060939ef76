package dev.erebus.examples.sga;

import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.api.java.tuple.Tuple3;

/** The query's keys. They are classes because a join cannot tell a lambda's tuple type. */
final class Keys {
  private Keys() {}

  static final class HouseholdOfReading implements KeySelector<Reading, Tuple2<Integer, Integer>> {
    private static final long serialVersionUID = 1L;

    @Override
    public Tuple2<Integer, Integer> getKey(Reading reading) {
      return Tuple2.of(reading.house, reading.household);
    }
  }

  static final class PlugOfReading
      implements KeySelector<Reading, Tuple3<Integer, Integer, Integer>> {
    private static final long serialVersionUID = 1L;

    @Override
    public Tuple3<Integer, Integer, Integer> getKey(Reading reading) {
      return Tuple3.of(reading.house, reading.household, reading.plug);
    }
  }

  static final class HouseholdOfMean
      implements KeySelector<HouseholdUsage, Tuple2<Integer, Integer>> {
    private static final long serialVersionUID = 1L;

    @Override
    public Tuple2<Integer, Integer> getKey(HouseholdUsage mean) {
      return Tuple2.of(mean.house, mean.household);
    }
  }

  static final class HouseholdOfPlug implements KeySelector<PlugUsage, Tuple2<Integer, Integer>> {
    private static final long serialVersionUID = 1L;

    @Override
    public Tuple2<Integer, Integer> getKey(PlugUsage plug) {
      return Tuple2.of(plug.house, plug.household);
    }
  }
}
