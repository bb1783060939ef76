package dev.erebus.examples.sga;

import dev.erebus.examples.common.Example;
import dev.erebus.examples.common.TimeRanges;
import dev.erebus.examples.source.Feed;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** SGA: alerts on plugs whose load at the start of a minute is far from their household's mean. */
@Command(name = "sga", description = "finds smart plugs whose load is unlike their household's")
public final class SmartGrid extends Example<Reading> {
  @Option(
      names = "--input",
      paramLabel = "FILE",
      description = "DEBS 2014 readings (default: generate them)")
  private Path input;

  @Option(
      names = "--minutes",
      paramLabel = "N",
      description = "minutes to generate from 21:00 (default 210)")
  private int minutes = 210;

  @Option(names = "--houses", paramLabel = "N", description = "houses to generate (default 20)")
  private int houses = 20;

  public SmartGrid() {
    super("SGA");
  }

  public static void main(String[] args) throws Exception {
    new SmartGrid().runAsMain(args);
  }

  @Override
  public DataStream<Comparison> query(DataStream<Reading> readings) {
    // F1 and F2 stay chained to the source. That saves a shuffle, and fixes the order in which the
    // means add up, so their last digits are the same at any parallelism.
    int chained = readings.getParallelism();
    DataStream<Reading> loads = readings.filter(r -> r.isLoad).name("F1").setParallelism(chained);

    DataStream<HouseholdUsage> households =
        loads
            .keyBy(new Keys.HouseholdOfReading())
            .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
            .aggregate(new MeanLoad.PerHousehold())
            .name("AG1");

    DataStream<PlugUsage> activePlugs =
        loads
            .filter(r -> r.timestamp % 60_000 == 0)
            .name("F2")
            .setParallelism(chained)
            .keyBy(new Keys.PlugOfReading())
            .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
            .aggregate(new MeanLoad.PerPlug())
            .name("AG2")
            .filter(p -> p.usage > 0.5)
            .name("F3");

    DataStream<Comparison> comparisons =
        households
            .join(activePlugs)
            .where(new Keys.HouseholdOfMean())
            .equalTo(new Keys.HouseholdOfPlug())
            .window(TumblingEventTimeWindows.of(Duration.ofSeconds(15)))
            .apply(SmartGrid::compare);
    // Flink 1.20 declares a join's result as a plain DataStream, which cannot be named.
    ((SingleOutputStreamOperator<Comparison>) comparisons).name("J1");

    return comparisons.filter(c -> c.diff > 5).name("F4");
  }

  private static Comparison compare(HouseholdUsage household, PlugUsage plug) {
    double diff = Math.abs(household.usage - plug.usage);
    return new Comparison(
        plug.house, plug.household, plug.plug, Math.round(plug.usage), household.usage, diff);
  }

  @Override
  protected String p1(TimeRanges ranges) {
    return ranges.of("rowtime BETWEEN '2013-08-31 22:00' AND '2013-09-01 00:20'")
        + " AND diff > 4 AND plugUsage < 30";
  }

  @Override
  protected String p2(TimeRanges ranges) {
    return ("(" + ranges.of("rowtime BETWEEN '2013-08-31 22:10' AND '2013-09-01 02:40'"))
        + " AND diff > 1 AND household % 2 = 0)"
        + (" OR (" + ranges.of("rowtime BETWEEN '2013-08-31 22:05' AND '2013-08-31 23:40'"))
        + " AND diff > 1 AND plug > 0 AND plug < 8)";
  }

  @Override
  protected Feed<Reading> feed() {
    if (readsFile("--minutes", "--houses")) {
      return new DebsReadings(input);
    }
    requireRange("--houses", houses, 1, Integer.MAX_VALUE);
    if (!has("--tuples")) {
      requireRange("--minutes", minutes, 1, Integer.MAX_VALUE);
      return new GeneratedReadings(seed, minutes, houses);
    }
    require(!has("--minutes"), "--minutes and --tuples both set the length; drop one");
    return new GeneratedReadings(seed, GeneratedReadings.ENDLESS, houses).first(tuples(0));
  }
}
