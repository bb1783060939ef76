package dev.erebus.examples.cases;

import dev.erebus.examples.source.Partitions;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/**
 * The two examples of "Query-based Why-not Explanations for Nested Data" (Diestelkämper, Glavic,
 * Herschel and Lee, TaPP 2019), on invented data.
 */
final class NestedCases {
  static final List<Case> ALL =
      List.of(
          new Case(
              "taxi",
              "a driver is not in a route's list",
              Taxis::build,
              "route = 'Dock-Park' AND contains(drivers, 'Jane')"),
          new Case(
              "dblp",
              "a journal's name is spelt differently",
              Articles::build,
              "author = 'Okafor' AND contains(titles, 'Sketches of Skewed Streams')"));

  private NestedCases() {}

  /** The operator Group: for each key, a list of one value of each of its tuples. */
  static <T, R> DataStream<R> grouped(
      DataStream<T> tuples,
      KeySelector<T, String> key,
      KeySelector<T, String> member,
      Grouping<R> grouping,
      Class<R> type) {
    WindowFunction<T, R, String, TimeWindow> collect =
        (ofKey, window, group, out) -> {
          List<String> members = new ArrayList<>();
          for (T tuple : group) {
            members.add(member.getKey(tuple));
          }
          out.collect(grouping.of(ofKey, members.toArray(new String[0])));
        };
    return tuples
        .keyBy(key, Types.STRING)
        .window(TumblingEventTimeWindows.of(Duration.ofDays(1)))
        .apply(collect, TypeInformation.of(type))
        .name("Group");
  }

  /** A source whose records are all stamped at noon. */
  static <T extends Serializable> DataStream<T> source(
      StreamExecutionEnvironment env, String name, List<T> records, Class<T> type) {
    WatermarkStrategy<T> atNoon =
        WatermarkStrategy.<T>forMonotonousTimestamps()
            .withTimestampAssigner((record, unused) -> Order.NOON);
    return env.fromSource(
            Partitions.ending(List.of(records)), atNoon, name, TypeInformation.of(type))
        .setParallelism(1);
  }

  interface Grouping<R> extends Serializable {
    R of(String key, String[] members);
  }
}
