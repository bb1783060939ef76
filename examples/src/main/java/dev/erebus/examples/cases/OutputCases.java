package dev.erebus.examples.cases;

import java.util.Iterator;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** Functions that give no output, or give it elsewhere. */
final class OutputCases {
  private static final OutputTag<Order> LARGE =
      new OutputTag<>("large", TypeInformation.of(Order.class));

  static final List<Case> ALL =
      List.of(
          new Case(
              "flat-map", "a flatMap gives nothing for an order", OutputCases::flatMap, "id = 4"),
          new Case(
              "side-output",
              "an order goes to the other of two sinks",
              OutputCases::sideOutput,
              "id IN (2, 4)",
              "--of",
              "Out"),
          new Case(
              "window-function",
              "a window function gives nothing",
              OutputCases::windowFunction,
              Case.inFirstMinute("customer = 'bob'")),
          new Case("max-by", "an order is not its minute's largest", OutputCases::maxBy, "id = 1"),
          new Case(
              "rolling-min-by",
              "an order is not the smallest so far",
              OutputCases::rollingMinBy,
              "id = 3"));

  private OutputCases() {}

  private static void flatMap(StreamExecutionEnvironment env) {
    DataStream<Order> parcels =
        Shop.orders(env)
            .flatMap(
                (Order order, Collector<Order> out) -> {
                  for (int packed = 0; packed < order.amount; packed += 50) {
                    out.collect(order);
                  }
                })
            .returns(Order.class)
            .name("Parcels");
    Shop.print(parcels);
  }

  private static void sideOutput(StreamExecutionEnvironment env) {
    SingleOutputStreamOperator<Order> small = Shop.orders(env).process(new BySize()).name("BySize");
    Shop.print(small);
    small.getSideOutput(LARGE).print().name("Review");
  }

  private static void windowFunction(StreamExecutionEnvironment env) {
    DataStream<Order> repeats =
        Shop.byCustomerAndMinute(Shop.orders(env)).process(new AllButTheFirst()).name("Repeats");
    Shop.print(repeats);
  }

  private static void maxBy(StreamExecutionEnvironment env) {
    Shop.print(Shop.byCustomerAndMinute(Shop.orders(env)).maxBy("amount").name("Largest"));
  }

  private static void rollingMinBy(StreamExecutionEnvironment env) {
    Shop.print(Shop.orders(env).keyBy(order -> order.customer).minBy("amount").name("Smallest"));
  }

  private static final class BySize extends ProcessFunction<Order, Order> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Order order, Context context, Collector<Order> out) {
      if (order.amount > 60) {
        context.output(LARGE, order);
      } else if (order.amount > 0) {
        out.collect(order);
      }
    }
  }

  private static final class AllButTheFirst
      extends ProcessWindowFunction<Order, Order, String, TimeWindow> {
    private static final long serialVersionUID = 1L;

    @Override
    public void process(
        String customer, Context context, Iterable<Order> orders, Collector<Order> out) {
      Iterator<Order> rest = orders.iterator();
      rest.next();
      rest.forEachRemaining(out::collect);
    }
  }
}
