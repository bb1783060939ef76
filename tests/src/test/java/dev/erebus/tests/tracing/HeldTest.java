package dev.erebus.tests.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.triggers.CountTrigger;
import org.apache.flink.streaming.api.windowing.triggers.Trigger;
import org.apache.flink.streaming.api.windowing.triggers.TriggerResult;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a key still waits for, and what was discarded without firing. */
class HeldTest {
  @TempDir Path folder;

  /** Gives its key's last event a minute later, by the wall clock or by event time. */
  private static final class Later extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;
    private final boolean byEventTime;

    Later(boolean byEventTime) {
      this.byEventTime = byEventTime;
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      if (event.amount <= 0) {
        return;
      }
      if (byEventTime) {
        context.timerService().registerEventTimeTimer(context.timestamp() + 60_000);
      } else {
        context
            .timerService()
            .registerProcessingTimeTimer(
                context.timerService().currentProcessingTime() + 3_600_000);
      }
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Event> out) {
      out.collect(new Event(0, context.getCurrentKey(), 0));
    }
  }

  private static KeyedStream<Event, String> keyed(Job job, Script<Event> events) {
    return job.source(events).keyBy(event -> event.key);
  }

  private static Answer once(Job job, String question, String pointer) {
    Await.until(
        "it shows " + pointer, () -> !job.cli.ask(question).json.at(pointer).isMissingNode());
    return job.cli.ask(question);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hashmap", "rocksdb"})
  void onlyTheKeyWithATimerIsWaitedFor(String backend) {
    try (Job job = new Job(folder, "state.backend.type=" + backend, "parallelism.default=2")) {
      job.sink(
          keyed(job, new Events().add("idle", 0, 1).add("due", 1, 2).watermark(5))
              .process(new Later(true)));
      job.start();

      Answer due = once(job, "key = 'due'", "/by_key/0/held/0").hasVerdict("waiting");
      Answer idle = once(job, "key = 'idle'", "/by_key/0/calls/0").hasVerdict("missing");

      assertThat(due.json.at("/by_key/0/held/0/steps/0/text").asText())
          .contains("an event-time timer for 60002");
      assertThat(Causes.text(idle)).contains("It set no timer, because event.amount > 0 was false");
    }
  }

  @Test
  void whatAKeyHasGivenMayStillBeOnItsWay() {
    try (Job job = new Job(folder)) {
      Events events = new Events().add("fired", 1, 1).add("due", 1, 50_000).watermark(70_000);
      SingleOutputStreamOperator<Event> later = keyed(job, events).process(new Later(true));
      job.sink(later.rebalance().filter(event -> event.hashCode() == 0));
      job.sink(later.getSideOutput(new OutputTag<>("uncounted", Types.INT)), "Other");
      job.start();

      once(job, "key = 'fired'", "/by_key/0/calls/1").hasVerdict("waiting");
      job.cli.ask("key = 'absent'").hasVerdict("missing");
    }
  }

  @Test
  void aTimerThatIsPendingAtTheEndIsTheCause() {
    try (Job job = new Job(folder)) {
      job.sink(keyed(job, new Events().add("a", 1, 1).end()).process(new Later(false)));
      job.run();

      Answer answer =
          job.cli.ask("key = 'a'").hasVerdict("missing").shows("/because/kind", "abandoned");

      assertThat(Causes.text(answer))
          .contains("A processing-time timer", "was still pending when the input ended");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hashmap", "rocksdb"})
  void aCountWindowTellsHowFarItHasCome(String backend) {
    try (Job job = new Job(folder, "state.backend.type=" + backend)) {
      Events events = new Events().add("fox", 1, 1, 2, 3).add("dog", 1, 4);
      job.sink(keyed(job, events).countWindow(250, 150).reduce(Event::plus));
      job.start();

      Answer running = once(job, "key = 'dog'", "/by_key/0/held/0").hasVerdict("waiting");
      events.end();
      job.awaitEnd();

      assertThat(Causes.text(running)).contains("1 of the 150");
      assertThat(Causes.text(job.cli.ask("key = 'fox'")))
          .contains("3 of the 150", "when the input ended");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hashmap", "rocksdb"})
  void aSessionThatNeverEndsTellsItsGaps(String backend) {
    try (Job job = new Job(folder, "state.backend.type=" + backend)) {
      Events events = new Events().add("a", 1, 0, 2000, 4000, 6000).watermark(6000);
      Queue<String> results =
          job.sink(
              keyed(job, events)
                  .window(EventTimeSessionWindows.withGap(Duration.ofSeconds(5)))
                  .<Event>apply(
                      (key, window, all, out) -> all.forEach(out::collect),
                      TypeInformation.of(Event.class)));
      job.start();
      Await.until(
          "the session is read",
          () ->
              job.cli
                  .ask("key = 'a'")
                  .toString()
                  .contains(
                      "its 4 records came 2 s apart on average, and it ends only after a gap of 5"
                          + " s"));
      events.end();
      job.awaitEnd();

      assertThat(results).hasSize(4);
    }
  }

  @Test
  void aWindowThatEndsShortOfItsCountIsDiscarded() {
    try (Job job = new Job(folder)) {
      job.sink(
          keyed(job, new Events().add("a", 1, 1, 2).end())
              .window(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
              .trigger(CountTrigger.of(5))
              .reduce(Event::plus));
      job.run();

      assertThat(Causes.text(job.cli.ask("key = 'a'"))).contains("It discarded", "2 of the 5");
    }
  }

  @Test
  void theRecordsOwnOpenCallIsNamed() {
    try (Job job = new Job(folder)) {
      AsyncFunction<Event, Event> neverAnswers = (event, result) -> {};
      job.sink(
          AsyncDataStream.unorderedWait(
                  job.source(new Events().kept(1, 2)), neverAnswers, 1, TimeUnit.HOURS)
              .returns(Event.class));
      job.start();

      once(job, "id = 2", "/passed_over/0")
          .hasVerdict("waiting")
          .shows(
              "/passed_over/0/decided_by/0/count",
              1,
              "/passed_over/0/decided_by/0/nearest/tuple/id",
              2);
    }
  }

  private static final class OnLarge extends Trigger<Event, Window> {
    private static final long serialVersionUID = 1L;

    @Override
    public TriggerResult onElement(Event event, long time, Window window, TriggerContext context) {
      return event.amount > 50 ? TriggerResult.FIRE : TriggerResult.CONTINUE;
    }

    @Override
    public TriggerResult onEventTime(long time, Window window, TriggerContext context) {
      return TriggerResult.CONTINUE;
    }

    @Override
    public TriggerResult onProcessingTime(long time, Window window, TriggerContext context) {
      return TriggerResult.CONTINUE;
    }

    @Override
    public void clear(Window window, TriggerContext context) {}
  }

  @Test
  void aTriggersOwnTestIsNamed() {
    try (Job job = new Job(folder)) {
      Queue<String> results =
          job.sink(
              keyed(job, new Events().add("a", 20, 1).add("a", 50, 2).add("b", 51, 3).end())
                  .window(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
                  .trigger(new OnLarge())
                  .reduce(Event::plus));
      job.run();

      Answer answer = job.cli.ask("key = 'a'");

      assertThat(results).containsExactly("3,b,51");
      assertThat(Causes.text(answer)).contains("Its trigger did not fire", "compared 50 with 50");
      assertThat(Causes.line(answer)).contains("event.amount > 50");
    }
  }
}
