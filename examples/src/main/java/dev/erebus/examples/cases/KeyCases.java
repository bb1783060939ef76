package dev.erebus.examples.cases;

import dev.erebus.examples.source.Partitions;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.BroadcastStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.util.Collector;

/** Functions with state, of which only facts by key can be known. */
final class KeyCases {
  private static final MapStateDescriptor<String, Boolean> BLOCKED =
      new MapStateDescriptor<>("blocked", Types.STRING, Types.BOOLEAN);

  static final List<Case> ALL =
      List.of(
          new Case(
              "enrichment",
              "a hand-written join never gets its second input",
              KeyCases::enrichment,
              "--key",
              "4"),
          new Case(
              "keyed-process",
              "a keyed function holds orders back",
              KeyCases::keyedProcess,
              "--key",
              "bob"),
          new Case(
              "broadcast",
              "broadcast state decides what passes",
              KeyCases::broadcast,
              "--key",
              "cat"));

  private KeyCases() {}

  private static void enrichment(StreamExecutionEnvironment env) {
    DataStream<Order> payments =
        Shop.source(env, "Payments", Partitions.ending(List.of(JoinCases.PAYMENTS)), Shop.byTime());
    Shop.print(
        Shop.orders(env)
            .connect(payments)
            .keyBy(order -> order.id, payment -> payment.id)
            .process(new AwaitBoth())
            .name("Enrich"));
  }

  private static void keyedProcess(StreamExecutionEnvironment env) {
    Shop.print(
        Shop.orders(env)
            .keyBy(order -> order.customer)
            .process(new ReachingHundred())
            .name("Loyalty"));
  }

  private static void broadcast(StreamExecutionEnvironment env) {
    BroadcastStream<String> blocked =
        env.fromData("cat", "dan").name("Blocklist").broadcast(BLOCKED);
    Shop.print(
        Shop.orders(env)
            .keyBy(order -> order.customer)
            .connect(blocked)
            .process(new UnlessBlocked())
            .name("Screen"));
  }

  private static final class AwaitBoth
      extends KeyedCoProcessFunction<Integer, Order, Order, Order> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement1(Order order, Context context, Collector<Order> out)
        throws IOException {
      meet(order, out);
    }

    @Override
    public void processElement2(Order payment, Context context, Collector<Order> out)
        throws IOException {
      meet(payment, out);
    }

    private void meet(Order arrived, Collector<Order> out) throws IOException {
      ValueState<Order> waiting =
          getRuntimeContext().getState(new ValueStateDescriptor<>("waiting", Order.class));
      if (waiting.value() == null) {
        waiting.update(arrived);
      } else {
        out.collect(arrived);
        waiting.clear();
      }
    }
  }

  private static final class ReachingHundred extends KeyedProcessFunction<String, Order, Order> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Order order, Context context, Collector<Order> out)
        throws IOException {
      ValueState<Order> total =
          getRuntimeContext().getState(new ValueStateDescriptor<>("total", Order.class));
      total.update(total.value() == null ? order : total.value().plus(order));
      if (total.value().amount >= 100) {
        out.collect(total.value());
      }
    }
  }

  /** It decides when event time has passed an order, which is after the whole list has come. */
  private static final class UnlessBlocked
      extends KeyedBroadcastProcessFunction<String, Order, String, String> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Order order, ReadOnlyContext context, Collector<String> out) {
      context.timerService().registerEventTimeTimer(order.time);
    }

    @Override
    public void processBroadcastElement(String customer, Context context, Collector<String> out)
        throws Exception {
      context.getBroadcastState(BLOCKED).put(customer, true);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
      if (!context.getBroadcastState(BLOCKED).contains(context.getCurrentKey())) {
        out.collect(context.getCurrentKey());
      }
    }
  }
}
