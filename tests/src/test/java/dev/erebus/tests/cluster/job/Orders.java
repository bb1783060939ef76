package dev.erebus.tests.cluster.job;

import java.io.File;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;

/**
 * Joins each order, which has an even id, to its payment, which has the next: in a window (J) and
 * by interval (I). F shares a task with the source's state; G and K are in a task that has none.
 *
 * <p>Its argument is the {@link Gate}'s folder.
 */
public final class Orders {
  private Orders() {}

  public static final class Entry {
    public long id;
    public long deal;

    public Entry() {}

    Entry(long id, long deal) {
      this.id = id;
      this.deal = deal;
    }
  }

  public static void main(String[] args) throws Exception {
    Gate gate = new Gate(new File(args[0]));
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    DataStream<Entry> entries =
        Counting.upTo(gate, env)
            .map(id -> new Entry(id, id / 2))
            .filter(entry -> entry.id % 7 != 0)
            .name("F");
    DataStream<Entry> orders = entries.filter(entry -> entry.id % 2 == 0).name("L");
    DataStream<Entry> payments = entries.filter(entry -> entry.id % 2 == 1).name("R");

    DataStream<Entry> inWindow =
        orders
            .join(payments)
            .where(order -> order.deal)
            .equalTo(payment -> payment.deal)
            .window(TumblingEventTimeWindows.of(Duration.ofMillis(100)))
            .apply((Entry order, Entry payment) -> new Entry(order.id, order.deal));
    inWindow.getTransformation().setName("J");
    DataStream<Entry> inInterval =
        orders
            .keyBy(order -> order.deal)
            .intervalJoin(payments.keyBy(payment -> payment.deal))
            .between(Duration.ZERO, Duration.ofMillis(1))
            .process(new TakePayment())
            .name("I");

    inWindow
        .union(inInterval)
        .keyBy(result -> result.deal)
        .filter(result -> isWanted(result, gate))
        .name("G")
        .sinkTo(new DiscardingSink<>())
        .name("K");
    env.execute("orders");
  }

  private static boolean isWanted(Entry result, Gate gate) throws InterruptedException {
    if (gate.isSlow()) {
      Thread.sleep(200);
    }
    return result.deal % 11 != 0;
  }

  private static final class TakePayment extends ProcessJoinFunction<Entry, Entry, Entry> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Entry order, Entry payment, Context context, Collector<Entry> out) {
      out.collect(new Entry(payment.id, payment.deal));
    }
  }
}
