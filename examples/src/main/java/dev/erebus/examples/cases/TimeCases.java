package dev.erebus.examples.cases;

import dev.erebus.Erebus;
import dev.erebus.examples.source.Partitions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingProcessingTimeWindows;
import org.apache.flink.streaming.api.windowing.triggers.CountTrigger;

/** Other clocks, other kinds of window, and slips about time. */
final class TimeCases {
  private static final String[] ABOUT_CAT = Case.inFirstMinute("customer = 'cat'");

  static final List<Case> ALL =
      List.of(
          new Case(
              "seconds",
              "timestamps are in seconds",
              TimeCases::seconds,
              Case.inFirstMinute("customer = 'ann'")),
          new Case(
              "wrong-day",
              "the question is about another day",
              TimeCases::minutes,
              "customer = 'ann'",
              "--from",
              "2024-05-07",
              "--to",
              "2024-05-08"),
          new Case(
              "window-end",
              "the question misses a window by a millisecond",
              TimeCases::minutes,
              "customer = 'ann' AND rowtime = '2024-05-06 12:01'"),
          new Case(
              "sessions",
              "session windows",
              TimeCases::sessions,
              Case.inFirstMinute("customer = 'cat'")),
          new Case(
              "count-window", "a count window never fills", TimeCases::counted, "customer = 'bob'"),
          new Case(
              "trigger",
              "a trigger never fires",
              TimeCases::triggered,
              Case.inFirstMinute("customer = 'bob'")),
          new Case("rolling", "a rolling sum", TimeCases::rolling, ABOUT_CAT),
          new Case(
              "async",
              "an asynchronous call gives nothing",
              TimeCases::async,
              Case.inFirstMinute("customer = 'bob'")),
          new Case(
              "restamped",
              "timestamps are assigned again",
              TimeCases::restamped,
              "customer = 'cat'",
              "--from",
              "2024-05-06 13:00",
              "--to",
              "2024-05-06 13:01"),
          new Case(
              "no-event-time",
              "a job with no timestamps; runs until stopped",
              env -> Shop.print(Shop.priced(untimed(env))),
              "id = 4"),
          new Case(
              "processing-time",
              "windows by the wall clock; runs until stopped",
              TimeCases::processingTime,
              "customer = 'cat' AND id = 4"),
          new Case("batch", "BATCH mode", TimeCases::batch, ABOUT_CAT));

  private TimeCases() {}

  private static void minutes(StreamExecutionEnvironment env) {
    minutes(Shop.orders(env));
  }

  private static void minutes(DataStream<Order> orders) {
    Shop.print(Shop.totals(Shop.byCustomerAndMinute(Shop.priced(orders))));
  }

  private static void seconds(StreamExecutionEnvironment env) {
    WatermarkStrategy<Order> inSeconds =
        WatermarkStrategy.<Order>forMonotonousTimestamps()
            .withTimestampAssigner((order, unused) -> order.time / 1000);
    minutes(Shop.source(env, "Orders", Partitions.ending(List.of(Shop.ORDERS)), inSeconds));
  }

  private static void batch(StreamExecutionEnvironment env) {
    env.setRuntimeMode(RuntimeExecutionMode.BATCH);
    minutes(env);
  }

  private static KeyedStream<Order, String> pricedByCustomer(DataStream<Order> orders) {
    return Shop.priced(orders).keyBy(order -> order.customer);
  }

  private static void sessions(StreamExecutionEnvironment env) {
    Shop.print(
        Shop.totals(
            pricedByCustomer(Shop.orders(env))
                .window(EventTimeSessionWindows.withGap(Duration.ofSeconds(15)))));
  }

  private static void counted(StreamExecutionEnvironment env) {
    Shop.print(Shop.totals(pricedByCustomer(Shop.orders(env)).countWindow(3)));
  }

  private static void triggered(StreamExecutionEnvironment env) {
    Shop.print(Shop.totals(Shop.byCustomerAndMinute(Shop.orders(env)).trigger(CountTrigger.of(2))));
  }

  private static void rolling(StreamExecutionEnvironment env) {
    DataStream<Order> totals = pricedByCustomer(Shop.orders(env)).sum("amount").name("Totals");
    Shop.print(totals);
  }

  private static void async(StreamExecutionEnvironment env) {
    DataStream<Order> checked =
        AsyncDataStream.orderedWait(
                Shop.priced(Shop.orders(env)), new CreditCheck(), 1, TimeUnit.MINUTES)
            .name("Credit");
    // An asynchronous function is not read.
    Erebus.attach(env).mapping("Credit", "customer", "customer");
    Shop.print(checked);
  }

  private static void restamped(StreamExecutionEnvironment env) {
    WatermarkStrategy<Order> anHourLater =
        Shop.byTime().withTimestampAssigner((order, unused) -> order.time + 3_600_000);
    Shop.print(
        Shop.priced(Shop.orders(env)).assignTimestampsAndWatermarks(anHourLater).name("Stamp"));
  }

  private static DataStream<Order> untimed(StreamExecutionEnvironment env) {
    return Shop.source(
        env, "Orders", Partitions.open(List.of(Shop.ORDERS)), WatermarkStrategy.noWatermarks());
  }

  private static void processingTime(StreamExecutionEnvironment env) {
    DataStream<Order> largest =
        pricedByCustomer(untimed(env))
            .window(TumblingProcessingTimeWindows.of(Duration.ofSeconds(1)))
            .maxBy("amount")
            .name("Largest");
    Shop.print(largest);
  }

  private static final class CreditCheck implements AsyncFunction<Order, Order> {
    private static final long serialVersionUID = 1L;

    @Override
    public void asyncInvoke(Order order, ResultFuture<Order> result) {
      result.complete(order.customer.equals("bob") ? List.of() : List.of(order));
    }
  }
}
