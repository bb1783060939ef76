package dev.erebus.examples.cases;

import dev.erebus.examples.source.Partitions;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.functions.CoGroupFunction;
import org.apache.flink.api.common.functions.FlatJoinFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;

/** Orders that are not joined with a payment. */
public final class JoinCases {
  /**
   * Order 1 is paid in the next minute, 2 with nothing, 3 in part, 5 in full, and the rest never.
   */
  public static final List<Order> PAYMENTS =
      List.of(
          new Order(2, "bob", 0, 15),
          new Order(3, "ann", 25, 30),
          new Order(5, "ann", 20, 55),
          new Order(1, "ann", 30, 65));

  private static final TypeInformation<Order> ORDER = TypeInformation.of(Order.class);

  static final List<Case> ALL =
      List.of(
          new Case(
              "near-miss",
              "one partner is in the next window, and one was dropped",
              JoinCases::nearMiss,
              Case.inFirstMinute("id <= 2")),
          new Case(
              "interval-join",
              "a payment comes after the interval",
              JoinCases::interval,
              Case.inFirstMinute("id = 1")),
          new Case(
              "flat-join", "a join function gives nothing for a pair", JoinCases::flat, "id = 3"),
          new Case(
              "co-group",
              "a coGroup function gives nothing for a window",
              JoinCases::coGroup,
              "id = 5"));

  private JoinCases() {}

  /** The join Paid, by id and minute. */
  static DataStream<Order> paid(DataStream<Order> orders, DataStream<Order> payments) {
    return declared(
        orders
            .join(payments)
            .where(order -> order.id)
            .equalTo(payment -> payment.id)
            .window(TumblingEventTimeWindows.of(Shop.MINUTE))
            .apply((Order order, Order payment) -> order, ORDER));
  }

  private static DataStream<Order> declared(DataStream<Order> joined) {
    return Shop.named("Paid", joined);
  }

  private static DataStream<Order> payments(StreamExecutionEnvironment env) {
    return Shop.priced(
        Shop.source(env, "Payments", Partitions.ending(List.of(PAYMENTS)), Shop.byTime()));
  }

  private static void nearMiss(StreamExecutionEnvironment env) {
    Shop.print(paid(Shop.orders(env), payments(env)));
  }

  private static void interval(StreamExecutionEnvironment env) {
    Shop.print(
        declared(
            Shop.orders(env)
                .keyBy(order -> order.id)
                .intervalJoin(payments(env).keyBy(payment -> payment.id))
                .between(Duration.ZERO, Duration.ofSeconds(45))
                .process(new TheOrder())));
  }

  private static void flat(StreamExecutionEnvironment env) {
    FlatJoinFunction<Order, Order, Order> paidInFull =
        (order, payment, out) -> {
          if (payment.amount >= order.amount) {
            out.collect(order);
          }
        };
    Shop.print(
        declared(
            Shop.orders(env)
                .join(payments(env))
                .where(order -> order.id)
                .equalTo(payment -> payment.id)
                .window(TumblingEventTimeWindows.of(Shop.MINUTE))
                .apply(paidInFull, ORDER)));
  }

  private static void coGroup(StreamExecutionEnvironment env) {
    CoGroupFunction<Order, Order, Order> unpaid =
        (orders, payments, out) -> {
          if (!payments.iterator().hasNext()) {
            orders.forEach(out::collect);
          }
        };
    DataStream<Order> reminders =
        Shop.orders(env)
            .coGroup(payments(env))
            .where(order -> order.id)
            .equalTo(payment -> payment.id)
            .window(TumblingEventTimeWindows.of(Shop.MINUTE))
            .apply(unpaid, ORDER);
    Shop.print(Shop.named("Unpaid", reminders));
  }

  private static final class TheOrder extends ProcessJoinFunction<Order, Order, Order> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Order order, Order payment, Context context, Collector<Order> out) {
      out.collect(order);
    }
  }
}
