package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.source.Partitions;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Shared;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A plain question is `waiting` only while something is open; one that stands, until it ends. */
class VerdictsTest {
  private static final long NOON = 1_714_996_800_000L;

  @TempDir Path folder;

  @Test
  void anOpenWindowIsAwaitedUntilItFiresAndIsToldAfterACancel() {
    try (Job job = new Job(folder)) {
      Events events = new Events().kept(10, 110).watermark(105);
      job.sink(totals(job.source(events)));
      job.start();
      job.cli.awaitWatermark(105);

      job.cli
          .ask("n = 2")
          .hasVerdict("waiting")
          .shows("/waiting/open/at", "W", "/waiting/open/kind", "window", "/waiting/open/due", 199);
      job.cli.ask("n = 2 AND start = 0").hasVerdict("missing");
      job.cli.ask("start = 100").hasVerdict("waiting").shows("/waiting/held_by/operator", "S");
      job.cli.ask("start = 500").hasVerdict("waiting").shows("/waiting/open/due", 599);

      events.watermark(199);
      job.cli.awaitWatermark(199);
      job.cli.ask("n = 2").hasVerdict("missing").shows("/waiting", null);
      job.cli.show(job.cli.detach("n = 2")).hasVerdict("waiting");

      events.kept(210).watermark(205);
      job.cli.awaitWatermark(205);
      job.cancel();
      job.cli.ask("n = 2").hasVerdict("unknown").hasGap("K", "stopped");
      assertThat(text(job, "n = 2"))
          .contains("Because  the result may be held in an open window of W");
    }
  }

  @Test
  void aGapLeavesItUnknownButStillTellsWhatIsKnown() {
    try (Job job = new Job(folder, "erebus.history.age=100ms")) {
      Events events = new Events().kept(10).dropped(410).kept(420).watermark(405);
      job.sink(totals(Event.keepPositive(job.source(events))));
      job.start();
      job.cli.awaitWatermark(405);

      job.cli.ask("n = 2").hasVerdict("unknown").has("F", "running", 1);
      assertThat(text(job, "n = 2"))
          .contains(
              "there has been none since 100, where history starts",
              "Because  the result may be held in an open window of W");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hashmap", "rocksdb"})
  void timersAreAwaitedOnlyWhileTheyAreSet(String backend) {
    try (Job job = new Job(folder, "state.backend.type=" + backend)) {
      Events events = new Events().dropped(1).watermark(1);
      job.sink(job.source(events).keyBy(event -> event.key).process(new Snooze()).name("P"));
      job.start();
      job.cli.awaitWatermark(1);
      job.cli.ask("id = 9").hasVerdict("missing");

      events.add("a", Snooze.IN_EVENT_TIME, 10).watermark(10);
      job.cli.awaitWatermark(10);
      job.cli
          .ask("id = 9")
          .hasVerdict("waiting")
          .shows("/waiting/open/kind", "event_timer", "/waiting/open/due", 110);

      events.watermark(110);
      awaitVerdict(job, "id = 9", "missing");

      events.add("a", Snooze.IN_PROCESSING_TIME, 120).watermark(120);
      job.cli.awaitWatermark(120);
      job.cli
          .ask("id = 9")
          .hasVerdict("waiting")
          .shows("/waiting/cause", "still_open", "/waiting/open/kind", "processing_timer");
    }
  }

  @Test
  void soAreTheTimersThatCodeSetsOutsideKeyedState() {
    try (Job job = new Job(folder)) {
      Events events = new Events().dropped(1).watermark(1);
      DataStream<Event> source = job.source(events);
      job.sink(source.transform("Batch", source.getType(), new Batch()));
      job.sink(source.flatMap(new Flush()).name("Flush"), "Flushed");
      job.start();
      job.cli.awaitWatermark(1);
      job.cli.ask("id = 9", "--of", "K").hasVerdict("missing");
      job.cli.ask("id = 9", "--of", "Flushed").hasVerdict("missing");

      events.kept(10).watermark(10);
      job.cli.awaitWatermark(10);
      job.cli
          .ask("id = 9", "--of", "K")
          .hasVerdict("waiting")
          .shows("/waiting/open/at", "Batch", "/waiting/open/kind", "processing_timer");
      job.cli
          .ask("id = 9", "--of", "Flushed")
          .hasVerdict("waiting")
          .shows("/waiting/open/at", "Flush");

      events.dropped(20).watermark(20);
      awaitVerdict(job, "id = 9", "missing");
    }
  }

  @Test
  void soAreACallAndACountWindow() {
    try (Job job = new Job(folder)) {
      CompletableFuture<Void> reply = new CompletableFuture<>();
      DataStream<Event> events = job.source(new Events().kept(1));
      job.sink(
          AsyncDataStream.unorderedWait(events, new Lookup(new Shared<>(reply)), 1, TimeUnit.HOURS)
              .name("Call"));
      job.sink(events.keyBy(event -> event.key).countWindow(5).reduce(Event::plus), "Counts");
      job.start();

      awaitVerdict(job, "id = 1", "waiting").shows("/waiting/open/kind", "call");
      reply.complete(null);
      awaitVerdict(job, "id = 1", "missing");
      job.cli
          .ask("id = 1", "--of", "Counts")
          .hasVerdict("waiting")
          .shows("/waiting/open/kind", "trigger");
    }
  }

  @Test
  void aPathThatWaitsForNoWatermarkNeedsNone() {
    try (Job job = new Job(folder)) {
      WatermarkStrategy<Integer> stampsOnly =
          WatermarkStrategy.<Integer>noWatermarks()
              .withTimestampAssigner((second, unused) -> NOON + second * 1000L);
      Partitions<Integer> topic = Partitions.open(List.of(List.of(1, 2, 3, 60)));
      Queue<String> results =
          job.sink(
              job.env
                  .fromSource(topic, stampsOnly, "S", Types.INT)
                  .filter(second -> second != 2)
                  .name("F"));
      job.start();
      Await.until("all have passed", () -> results.size() == 3);

      job.cli.ask("value = 3").hasVerdict("met");
      job.cli.ask("value = 2").hasVerdict("missing").has("F", "running", 1);
      job.cli.ask("value = 2", NOON, NOON + 10_000).hasVerdict("missing");
      assertThat(text(job, "value = 7"))
          .contains("upstream of Flink")
          .doesNotContainIgnoringCase("watermark");
      job.cli.ask("value = 2", "--to", "" + (NOON + 10_000), "--follow").hasVerdict("missing");
      Await.cause(() -> job.cli.ask("value = 2", NOON, NOON + 3_600_000), "").hasVerdict("missing");
      assertThat(job.cli.run("text", "ask", "value = 2", "--to", "2199-01-01").out())
          .startsWith("WAITING")
          .contains("the input has not reached the end of the range")
          .doesNotContainIgnoringCase("watermark");
      job.cli.show(job.cli.detach("value = 2")).hasVerdict("waiting");

      job.cancel();
      job.cli.ask("value = 2").hasVerdict("missing").has("F", "complete", 1);
    }
  }

  private static DataStream<Total> totals(DataStream<Event> events) {
    return events
        .keyBy(event -> event.key)
        .window(TumblingEventTimeWindows.of(Duration.ofMillis(100)))
        .process(new Count())
        .name("W");
  }

  /**
   * Until the tuples have come and been dealt with, it may be either of the two that wait on them.
   */
  private static Answer awaitVerdict(Job job, String predicate, String verdict) {
    return Await.verdict(() -> job.cli.ask(predicate, "--of", "K"), verdict, "waiting", "missing");
  }

  private static String text(Job job, String predicate) {
    return job.cli.run("text", "ask", predicate).out();
  }

  public static final class Total {
    public long start;
    public int n;
  }

  private static final class Count extends ProcessWindowFunction<Event, Total, String, TimeWindow> {
    private static final long serialVersionUID = 1L;

    @Override
    public void process(String key, Context context, Iterable<Event> events, Collector<Total> out) {
      Total total = new Total();
      total.start = context.window().getStart();
      for (Event event : events) {
        total.n += event.amount;
      }
      out.collect(total);
    }
  }

  /** Sets the kind of timer that an event's amount names, and gives nothing. */
  private static final class Snooze extends KeyedProcessFunction<String, Event, Event> {
    static final int IN_EVENT_TIME = 1;
    static final int IN_PROCESSING_TIME = 2;
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      if (event.amount == IN_EVENT_TIME) {
        context.timerService().registerEventTimeTimer(context.timestamp() + 100);
      } else if (event.amount == IN_PROCESSING_TIME) {
        context.timerService().registerProcessingTimeTimer(System.currentTimeMillis() + 3_600_000);
      }
    }
  }

  /** Sets a timer for an event with an amount, and cancels it for the next with none. */
  private static final class Batch extends AbstractStreamOperator<Event>
      implements OneInputStreamOperator<Event, Event> {
    private static final long serialVersionUID = 1L;

    private transient ScheduledFuture<?> timer;

    @Override
    public void processElement(StreamRecord<Event> element) {
      if (element.getValue().amount > 0) {
        long due = System.currentTimeMillis() + 3_600_000;
        timer = getProcessingTimeService().registerTimer(due, time -> {});
      } else if (timer != null) {
        timer.cancel(false);
      }
    }
  }

  /** Has a timer fire every moment, once an event with an amount has come. */
  private static final class Flush extends RichFlatMapFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap(Event event, Collector<Event> out) {
      if (event.amount > 0) {
        ((StreamingRuntimeContext) getRuntimeContext())
            .getProcessingTimeService()
            .scheduleAtFixedRate(time -> {}, 0, 200);
      }
    }
  }

  /** Gives nothing, once the reply has come. */
  private record Lookup(Shared<CompletableFuture<Void>> reply)
      implements AsyncFunction<Event, Event> {
    @Override
    public void asyncInvoke(Event event, ResultFuture<Event> result) {
      reply.get().thenRun(() -> result.complete(List.of()));
    }
  }
}
