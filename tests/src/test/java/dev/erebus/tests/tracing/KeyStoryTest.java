package dev.erebus.tests.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.BroadcastProcessFunction;
import org.apache.flink.streaming.api.functions.co.CoProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The state and the timers behind a keyed function's silence. */
class KeyStoryTest {
  private static final MapStateDescriptor<String, Integer> LIMITS =
      new MapStateDescriptor<>("limits", Types.STRING, Types.INT);

  @TempDir Path folder;

  /** An amount of 0 or more is a price, -1 withdraws that, and -2 is an order that needs it. */
  private static final class Price extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;
    private final long ttlMillis;
    private transient ValueState<Integer> known;

    Price(long ttlMillis) {
      this.ttlMillis = ttlMillis;
    }

    @Override
    public void open(OpenContext context) {
      ValueStateDescriptor<Integer> state = new ValueStateDescriptor<>("price", Types.INT);
      if (ttlMillis > 0) {
        state.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofMillis(ttlMillis)).build());
      }
      known = getRuntimeContext().getState(state);
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      if (event.amount == -2) {
        Integer price = known.value();
        if (price != null) {
          out.collect(new Event(event.id, event.key, price));
        }
      } else if (event.amount == -1) {
        known.clear();
      } else {
        known.update(event.amount);
      }
    }
  }

  private static Queue<String> price(Job job, Events events, long ttlMillis) {
    return job.sink(
        job.source(events)
            .keyBy(event -> event.key)
            .process(new Price(ttlMillis))
            .name("P")
            .uid("P"));
  }

  @Test
  void emptyStateWasNeverWrittenOrWrittenLaterOrCleared() {
    try (Job job = new Job(folder)) {
      Events events = new Events().add("never", -2, 1).add("later", -2, 2).add("later", 5, 3);
      price(job, events.add("gone", 5, 4).add("gone", -1, 5).add("gone", -2, 6), 0);
      events.end();
      job.run();

      Answer never = job.cli.ask("id = 1").shows("/unwatched", "[]", "/traced/0/at", "P");

      assertThat(Causes.line(never)).isEqualTo("if (price != null) {");
      assertThat(Causes.text(never))
          .endsWith("price was null. The state price was empty: it was never written.");
      assertThat(Causes.text(job.cli.ask("--key", "never"))).contains("it was never written");
      assertThat(Causes.text(job.cli.ask("id = 2"))).contains("it was first written", "later");
      assertThat(Causes.text(job.cli.ask("id = 6")))
          .contains("it had been cleared by an earlier record");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hashmap", "rocksdb"})
  void expiredStateIsToldByItsTtl(String backend) throws InterruptedException {
    try (Job job = new Job(folder, "state.backend.type=" + backend)) {
      Events events = new Events().add("a", 5, 1);
      price(job, events, 300);
      job.start();
      Await.until(
          "the price is stored",
          () -> job.cli.ask("id = 1").json.at("/by_key/0/calls").size() == 1);
      Thread.sleep(300);
      events.add("a", -2, 2).end();
      job.awaitEnd();

      assertThat(Causes.text(job.cli.ask("id = 2")))
          .contains("The state price had expired: it was written", "its TTL is 300 ms");
    }
  }

  @Test
  void afterARestoreNothingIsSaidNeverToHaveBeenWritten() {
    Events events = new Events().add("a", 5, 1).add("a", -1, 2).add("b", 5, 3).add("b", -2, 4);
    String savepoint;
    try (Job job = new Job(folder, "erebus.enabled=false")) {
      Queue<String> results = price(job, events, 0);
      job.submit();
      Await.until("all has been read", () -> results.size() == 1);
      savepoint = job.stopWithSavepoint();
    }
    try (Job job = new Job(folder, savepoint)) {
      price(job, events.add("a", -2, 5), 0);
      events.end();
      job.run();

      assertThat(Causes.text(job.cli.ask("id = 5"))).endsWith("The state price was empty.");
    }
  }

  /** Reports an order that is not paid within 100 ms. An amount of 0 is an order. */
  private static final class Unpaid extends KeyedProcessFunction<String, Event, String> {
    private static final long serialVersionUID = 1L;
    private transient ValueState<Long> due;

    @Override
    public void open(OpenContext context) {
      due = getRuntimeContext().getState(new ValueStateDescriptor<>("due", Types.LONG));
    }

    @Override
    public void processElement(Event event, Context context, Collector<String> out)
        throws Exception {
      if (event.amount == 0) {
        due.update(context.timestamp() + 100);
        context.timerService().registerEventTimeTimer(due.value());
      } else if (event.amount >= 10) {
        context.timerService().deleteEventTimeTimer(due.value());
      } else {
        due.clear();
      }
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<String> out) throws Exception {
      if (due.value() != null) {
        out.collect("order " + context.getCurrentKey() + " is not paid");
      }
    }
  }

  @Test
  void aTimerWasDeletedOrFoundItsStateCleared() {
    try (Job job = new Job(folder)) {
      Events events =
          new Events()
              .add("o-1", 0, 1)
              .add("o-1", 10, 2)
              .add("o-2", 0, 3)
              .add("o-2", 1, 4)
              .add("o-3", 0, 5);
      job.sink(job.source(events.end()).keyBy(event -> event.key).process(new Unpaid()));
      job.run();

      Answer deleted = job.cli.ask("value LIKE '%o-1%'");
      Answer cleared = job.cli.ask("value = 'order o-2 is not paid'");

      assertThat(Causes.text(deleted))
          .contains("It deleted an event-time timer", "compared 10 with 10");
      assertThat(Causes.line(deleted)).contains("deleteEventTimeTimer");
      assertThat(Causes.text(cleared)).contains("When its timer fired", "it had been cleared");
      assertThat(Causes.line(cleared)).isEqualTo("if (due.value() != null) {");
    }
  }

  private static final class OverLimit extends BroadcastProcessFunction<Event, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, ReadOnlyContext context, Collector<Event> out)
        throws Exception {
      for (Map.Entry<String, Integer> limit :
          context.getBroadcastState(LIMITS).immutableEntries()) {
        if (event.amount > limit.getValue()) {
          out.collect(event);
        }
      }
    }

    @Override
    public void processBroadcastElement(Event limit, Context context, Collector<Event> out)
        throws Exception {
      context.getBroadcastState(LIMITS).put(limit.key, limit.amount);
      out.collect(limit);
    }
  }

  @Test
  void aBroadcastStateIsToldAsTheTupleFoundIt() {
    try (Job job = new Job(folder)) {
      Events events = new Events().add("a", 500, 1);
      Events limits = new Events();
      Queue<String> results =
          job.sink(
              job.source(events)
                  .connect(job.source(limits).broadcast(LIMITS))
                  .process(new OverLimit()));
      job.start();
      Await.until(
          "the event has come", () -> job.cli.ask("id = 1").json.at("/by_key/0/calls").size() == 1);
      limits.add("limit", 100, 9).end();
      Await.until("the limit has come", () -> results.size() == 1);
      events.add("a", 100, 2).end();
      job.awaitEnd();

      assertThat(Causes.text(job.cli.ask("id = 1")))
          .contains("The broadcast state limits was empty", "before the first broadcast");
      assertThat(Causes.text(job.cli.ask("id = 2")))
          .contains("compared 100 with 100", "The broadcast state limits held 1 entry");
    }
  }

  private static final class Switched extends CoProcessFunction<Event, Event, Event> {
    private static final long serialVersionUID = 1L;
    private boolean isOpen;

    @Override
    public void processElement1(Event event, Context context, Collector<Event> out) {
      if (isOpen) {
        out.collect(event);
      }
    }

    @Override
    public void processElement2(Event signal, Context context, Collector<Event> out) {
      isOpen = true;
    }
  }

  @Test
  void aCoFunctionWithNoKeyIsTraced() {
    try (Job job = new Job(folder)) {
      job.sink(
          job.source(new Events().kept(1, 2).end())
              .connect(job.source(new Events().end()))
              .process(new Switched()));
      job.run();

      assertThat(Causes.text(job.cli.ask("id = 2").shows("/unwatched", "[]")))
          .contains("received 1 record", "isOpen was false");
    }
  }
}
