package dev.erebus.examples.cases;

import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.util.OutputTag;

/** Orders that come after their window has closed. */
public final class LateCases {
  /** Order 4 is 25 s behind order 3, and order 6 is 95 s behind order 5. */
  public static final List<Order> STRAGGLING =
      List.of(
          new Order(1, "ann", 30, 5),
          new Order(2, "bob", 80, 50),
          new Order(3, "ann", 50, 70),
          new Order(4, "cat", 40, 45),
          new Order(5, "ann", 20, 150),
          new Order(6, "cat", 10, 55));

  /** Order 3 has a clock that is a year fast. */
  public static final List<Order> ONE_FROM_THE_FUTURE =
      List.of(
          new Order(1, "ann", 30, 5),
          new Order(2, "bob", 80, 10),
          new Order(3, "ann", 50, 365 * 86_400),
          new Order(4, "cat", 40, 20),
          new Order(5, "cat", 20, 30));

  private static final String[] ABOUT_CAT = Case.inFirstMinute("customer = 'cat'");

  static final List<Case> ALL =
      List.of(
          new Case(
              "late",
              "two orders are too late for their minute",
              env -> totals(env, STRAGGLING),
              ABOUT_CAT),
          new Case(
              "late-sliding",
              "an order misses one of its two windows",
              LateCases::sliding,
              "customer = 'cat'"),
          new Case(
              "late-side-output",
              "late orders go to a side output",
              LateCases::sideOutput,
              "customer = 'cat'",
              "--of",
              "Out"),
          new Case(
              "far-future",
              "one timestamp makes all after it late",
              env -> totals(env, ONE_FROM_THE_FUTURE),
              ABOUT_CAT));

  private LateCases() {}

  private static void totals(StreamExecutionEnvironment env, List<Order> orders) {
    Shop.print(Shop.totals(Shop.byCustomerAndMinute(Shop.orders(env, orders))));
  }

  private static void sliding(StreamExecutionEnvironment env) {
    Shop.print(
        Shop.totals(
            Shop.orders(env, STRAGGLING)
                .keyBy(order -> order.customer)
                .window(SlidingEventTimeWindows.of(Duration.ofMinutes(2), Shop.MINUTE))));
  }

  private static void sideOutput(StreamExecutionEnvironment env) {
    OutputTag<Order> late = new OutputTag<>("late", TypeInformation.of(Order.class));
    SingleOutputStreamOperator<Order> totals =
        Shop.totals(
            Shop.byCustomerAndMinute(Shop.orders(env, STRAGGLING)).sideOutputLateData(late));
    Shop.print(totals);
    totals.getSideOutput(late).print().name("Late");
  }
}
