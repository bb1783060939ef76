package dev.erebus.tests;

import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records that are lost before or after a keyed function, through which no mapping leads. */
class LostPartnerTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "on {0}, parallelism {1}")
  @CsvSource({"hashmap, 1", "rocksdb, 2"})
  void aRunningIntervalJoinLeadsWithWhatLostTheRecord(String backend, int parallelism) {
    try (Job job =
        new Job(folder, "state.backend.type=" + backend, "parallelism.default=" + parallelism)) {
      Events orders =
          new Events()
              .add("order-1001", 5, 10)
              .add("order-1002", 0, 11)
              .add("order-1003", 5, 12)
              .add("order-1004", 6, 13)
              .add("order-1005", 0, 900)
              .add("order-1007", 5, 901)
              .add("order-1006", 7, 1010);
      Events payments =
          new Events()
              .add("order-1001", 1, 20)
              .add("order-1002", 1, 21)
              .add("order-1003", 1, 22)
              .add("ORDER-1004", 1, 23)
              .add("order-1005", 1, 24)
              .add("order-1007", 1, 25);
      // One subtask of the filter keeps the orders in their order.
      DataStream<Event> left =
          firstOfEachAmount(Event.keepPositive(job.source(orders)).setParallelism(1));
      job.sink(
          left.keyBy(event -> event.key)
              .intervalJoin(job.source(payments).keyBy(event -> event.key))
              .between(Duration.ZERO, Duration.ofMillis(50))
              .process(new Pair())
              .name("J"));
      job.start();
      orders.watermark(1000);
      payments.watermark(1000);
      job.cli.awaitWatermark(1000);

      job.cli.ask("key = 'order-1001'").hasVerdict("met");
      job.cli
          .ask("key = 'order-1002'")
          .hasVerdict("missing")
          .shows("/because/at", "F", "/because/grade", "likely");
      job.cli.ask("key = 'order-1003'").hasVerdict("missing").shows("/because/at", "Once");
      job.cli
          .ask("key = 'order-1004'")
          .hasVerdict("missing")
          .shows("/because/at", "J.left", "/because/kind", "unmatched");
      job.cli
          .ask("key = 'order-1001' AND amount = 2")
          .hasVerdict("missing")
          .shows("/because/at", "K", "/because/kind", "near_miss");
      // What F and Once dropped came too long after the payment to have been its partner.
      job.cli.ask("key = 'order-1007'").hasVerdict("missing").shows("/because/at", "J.right");
      job.cli.ask("key = 'order-1005'").hasVerdict("missing").shows("/because/at", "J.right");
      job.cli.ask("key = 'order-1006'").hasVerdict("waiting").shows("/waiting/open/at", "J");
    }
  }

  @Test
  void aResultThatHasLeftTheJoinWaitsForTheWindowThatHoldsIt() {
    try (Job job = new Job(folder)) {
      Events orders = new Events().add("ann", 1, 10).add("eve", 1, 480);
      Events payments = new Events().add("ann", 5, 30);
      job.sink(
          job.source(orders)
              .keyBy(event -> event.key)
              .intervalJoin(job.source(payments).keyBy(event -> event.key))
              .between(Duration.ZERO, Duration.ofMillis(100))
              .process(new Pair())
              .name("J")
              .keyBy(event -> event.key)
              .window(TumblingEventTimeWindows.of(Duration.ofMillis(600)))
              .reduce(Event::plus)
              .name("W"));
      job.start();
      orders.watermark(500);
      payments.watermark(500);
      job.cli.awaitWatermark(500);

      job.cli.ask("key = 'ann'").hasVerdict("waiting").shows("/waiting/open/at", "W");
      job.cli.ask("key = 'eve'").hasVerdict("waiting").shows("/waiting/open/at", "J");
    }
  }

  @Test
  void aFilterAfterAKeyedFunctionIsBlamedWhileAWindowIsOpen() {
    try (Job job = new Job(folder)) {
      Events orders = new Events().add("order-1001", 0, 10).add("order-1002", 5, 1010);
      job.sink(
          Event.keepPositive(firstOfEachAmount(job.source(orders.watermark(1000))))
              .windowAll(TumblingEventTimeWindows.of(Duration.ofMillis(100)))
              .reduce((first, second) -> first));
      job.start();
      job.cli.awaitWatermark(1000);

      job.cli.ask("key = 'order-1001'").shows("/because/at", "F", "/because/kind", "filtered");
    }
  }

  @Test
  void aTotalThatFellShortLeadsUnlessItsKeyHasAWindowOpen() {
    try (Job job = new Job(folder)) {
      Events orders = new Events().add("hal", -3, 10).add("ivy", -4, 20).add("ivy", 9, 1010);
      // By a key that Erebus cannot work out from the question, so any open window may hold it.
      job.sink(
          Event.keepPositive(
              job.source(orders.watermark(1000))
                  .keyBy(event -> event.key.trim())
                  .window(TumblingEventTimeWindows.of(Duration.ofMillis(100)))
                  .reduce(Event::plus)));
      job.start();
      job.cli.awaitWatermark(1000);

      job.cli
          .ask("key = 'hal' AND amount > 0")
          .hasVerdict("waiting")
          .shows("/because/at", "F", "/because/kind", "near_miss");
      job.cli.ask("key = 'ivy' AND amount > 0").shows("/because/kind", "waiting");
    }
  }

  private static DataStream<Event> firstOfEachAmount(DataStream<Event> events) {
    return events.keyBy(event -> event.amount).process(new Once()).name("Once");
  }

  private static final class Once extends KeyedProcessFunction<Integer, Event, Event> {
    private static final long serialVersionUID = 1L;
    private transient ValueState<Boolean> seen;

    @Override
    public void open(OpenContext context) {
      seen = getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Boolean.class));
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      if (seen.value() == null) {
        seen.update(true);
        out.collect(event);
      }
    }
  }

  private static final class Pair extends ProcessJoinFunction<Event, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event order, Event payment, Context context, Collector<Event> out) {
      out.collect(new Event(order.id, order.key, payment.amount));
    }
  }
}
