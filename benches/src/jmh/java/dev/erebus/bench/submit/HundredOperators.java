package dev.erebus.bench.submit;

import dev.erebus.Erebus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;

/**
 * Submits a job of 100 operators, and writes the seconds that took to the file that it is given.
 */
public final class HundredOperators {
  private static final int STAGES = 25;

  private HundredOperators() {}

  /** A tuple of everyday width. */
  public static class Order {
    public String customer;
    public String country;
    public long id;
    public long time;
    public int items;
    public double amount;
    public double largest;
    public boolean isPaid;
  }

  /** Settings are system properties. */
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(
            Configuration.fromMap(
                Map.of(
                    "parallelism.default",
                    "1",
                    "rest.bind-address",
                    "127.0.0.1",
                    "jobmanager.bind-host",
                    "127.0.0.1",
                    "taskmanager.bind-host",
                    "127.0.0.1")));
    DataStream<Order> orders =
        env.fromData(TypeInformation.of(Order.class), new Order())
            .assignTimestampsAndWatermarks(WatermarkStrategy.forMonotonousTimestamps());
    for (int stage = 0; stage < STAGES; stage++) {
      orders = stage(orders, stage);
    }
    orders.sinkTo(new DiscardingSink<>());

    long start = System.nanoTime();
    Erebus.attach(env);
    env.executeAsync();
    Files.writeString(Path.of(args[0]), String.valueOf((System.nanoTime() - start) / 1e9));
    Runtime.getRuntime().halt(0);
  }

  private static DataStream<Order> stage(DataStream<Order> orders, int least) {
    return orders
        .filter(order -> order.isPaid && order.amount > least && !"XX".equals(order.country))
        .map(HundredOperators::taxed)
        .flatMap(
            (Order order, Collector<Order> out) -> {
              if (order.items > 0) {
                out.collect(order);
              }
            },
            orders.getType())
        .keyBy(order -> order.customer)
        .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
        .reduce(
            (sum, order) -> {
              sum.amount += order.amount;
              sum.largest = Math.max(sum.largest, order.largest);
              return sum;
            });
  }

  private static Order taxed(Order order) {
    Order taxed = new Order();
    taxed.customer = order.customer.trim();
    taxed.country = order.country.toUpperCase(Locale.ROOT);
    taxed.id = order.id;
    taxed.time = order.time / 1000 * 1000;
    taxed.items = order.items;
    taxed.amount = order.amount * (order.items > 10 ? 1.1 : 1.2);
    taxed.largest = Math.max(order.amount, order.largest);
    taxed.isPaid = order.isPaid;
    return taxed;
  }
}
