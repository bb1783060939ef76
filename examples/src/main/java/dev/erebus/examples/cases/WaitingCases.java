package dev.erebus.examples.cases;

import dev.erebus.examples.source.Partitions;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Jobs whose window has not fired, each for another reason. They run until they are stopped. */
final class WaitingCases {
  private static final List<Order> NOTHING = List.of();
  private static final String[] QUESTION = Case.inFirstMinute("customer = 'ann'");

  static final List<Case> ALL =
      List.of(
          new Case(
              "silent-partition",
              "one of two partitions has no data",
              env -> totals(open(env, "Orders", List.of(Shop.ORDERS, NOTHING))),
              QUESTION),
          new Case(
              "no-split",
              "the source has more subtasks than partitions",
              env -> totals(open(env, "Orders", List.of(Shop.ORDERS)).setParallelism(2)),
              QUESTION),
          new Case(
              "all-quiet",
              "the orders stop before the minute does",
              env -> totals(open(env, "Orders", List.of(Shop.ORDERS.subList(0, 5)))),
              QUESTION),
          new Case(
              "quiet-input", "a join's second input is silent", WaitingCases::quietInput, QUESTION),
          new Case(
              "no-watermarks",
              "the source has timestamps but no watermarks",
              WaitingCases::noWatermarks,
              QUESTION),
          new Case(
              "in-progress",
              "a healthy job has not got there yet",
              WaitingCases::inProgress,
              QUESTION));

  private WaitingCases() {}

  private static DataStreamSource<Order> open(
      StreamExecutionEnvironment env, String name, List<List<Order>> partitions) {
    return Shop.source(env, name, Partitions.open(partitions), Shop.byTime());
  }

  private static void totals(DataStream<Order> orders) {
    Shop.print(Shop.totals(Shop.byCustomerAndMinute(orders)));
  }

  private static void quietInput(StreamExecutionEnvironment env) {
    Shop.print(
        JoinCases.paid(
            open(env, "Orders", List.of(Shop.ORDERS)), open(env, "Payments", List.of(NOTHING))));
  }

  private static void noWatermarks(StreamExecutionEnvironment env) {
    WatermarkStrategy<Order> timestampsOnly =
        WatermarkStrategy.<Order>noWatermarks()
            .withTimestampAssigner((order, unused) -> order.time);
    totals(Shop.source(env, "Orders", Partitions.open(List.of(Shop.ORDERS)), timestampsOnly));
  }

  /** It starts a day early, and covers 20 s of event time each second. */
  private static void inProgress(StreamExecutionEnvironment env) {
    totals(
        env.fromSequence(-86_400, Integer.MAX_VALUE)
            .name("Orders")
            .map(
                second -> {
                  Thread.sleep(50);
                  return new Order(second.intValue(), "ann", 1, second);
                })
            .name("Parse")
            .assignTimestampsAndWatermarks(Shop.byTime())
            .name("Stamp"));
  }
}
