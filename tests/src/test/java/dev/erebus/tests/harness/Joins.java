package dev.erebus.tests.harness;

import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** The window join J of one stream's events: negative amounts on the left, others on the right. */
public final class Joins {
  private Joins() {}

  /** Its results are the ids of the two partners. */
  public static DataStream<Tuple2<Integer, Integer>> byKey(
      DataStream<Event> events, WindowAssigner<Object, TimeWindow> windows, long lateness) {
    DataStream<Tuple2<Integer, Integer>> pairs =
        side(events, true)
            .join(side(events, false))
            .where(event -> event.key)
            .equalTo(event -> event.key)
            .window(windows)
            .allowedLateness(Duration.ofMillis(lateness))
            .apply(
                (Event left, Event right) -> Tuple2.of(left.id, right.id),
                Types.<Tuple2<Integer, Integer>>TUPLE(Types.INT, Types.INT));
    pairs.getTransformation().setName("J");
    return pairs;
  }

  /** Chained to the source, so that each side keeps the order of the script. */
  public static DataStream<Event> side(DataStream<Event> events, boolean isLeft) {
    return events
        .filter(event -> event.amount < 0 == isLeft)
        .name(isLeft ? "L" : "R")
        .setParallelism(events.getParallelism());
  }
}
