package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.source.Partitions;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Why a watermark stands, where that takes more than the sources to tell. */
class StallsTest {
  private static final int END = 60_000;
  private static final int HANGS = 2;

  @TempDir Path folder;

  @Test
  void anIdleSubtaskIsNamedAndSettlesNothing() {
    try (Job job = new Job(folder, "parallelism.default=2")) {
      List<List<Integer>> partitions = List.of(List.of(2 * END), List.of(5));
      WatermarkStrategy<Integer> idling =
          WatermarkStrategy.<Integer>forMonotonousTimestamps()
              .withTimestampAssigner((time, unused) -> time)
              .withIdleness(Duration.ofMillis(200));
      DataStream<Integer> times =
          job.env.fromSource(Partitions.open(partitions), idling, "S", Types.INT);
      job.sink(Event.keepPositive(times.map(time -> new Event(time, "a", 1))));
      job.start();

      awaitCause(job, "idle")
          .has("K", "running", 0)
          .shows("/waiting/held_by/operator", "S", "/waiting/held_by/subtask", 1);
      assertThat(text(job))
          .contains("subtask 1 of S is marked idle")
          .doesNotContain("backpressure");
    }
  }

  @ParameterizedTest(name = "chained: {0}")
  @ValueSource(booleans = {true, false})
  void aHungCallHoldsItUp(boolean isChained) {
    try (Job job = new Job(folder, "pipeline.operator-chaining.enabled=" + isChained)) {
      Events events = new Events().kept(1).watermark(1).kept(HANGS).watermark(2 * END);
      job.sink(job.source(events).map(StallsTest::lookUp).name("Lookup").keyBy(event -> event.key));
      job.start();

      Await.cause(() -> ask(job), "held_up")
          .hasVerdict("waiting")
          .shows("/waiting/held_by/operator", "Lookup", "/waiting/held_by/activity", "busy");
      assertThat(text(job)).contains("subtask 0 of Lookup is busy");
    }
  }

  @Test
  void theOperatorThatHangsIsNamedAndNotThoseThatCalledIt() {
    try (Job job = new Job(folder)) {
      DataStream<Event> events = job.source(new Events().kept(1).watermark(1).kept(HANGS));
      job.sink(
          events
              .map(event -> event)
              .filter(event -> lookUp(event) != null)
              .name("Lookup")
              .keyBy(event -> event.key));
      job.start();

      Await.cause(() -> job.cli.ask("key = 'b'", "--timeout", "1s"), "held_up")
          .hasVerdict("waiting")
          .shows("/waiting/held_by/operator", "Lookup");
    }
  }

  @Test
  void aHungCallIsNamedEvenIfItSilencesTheSink() {
    try (Job job = new Job(folder)) {
      Events events = new Events().kept(1).watermark(1).kept(HANGS);
      job.sink(job.source(events).map(StallsTest::lookUp).name("Lookup"));
      job.start();

      Await.cause(
              () -> job.cli.ask("key = 'b'", "--from", "0", "--to", "" + END, "--timeout", "1s"),
              "held_up")
          .hasVerdict("unknown")
          .shows("/waiting/held_by/operator", "Lookup");
    }
  }

  @Test
  void tuplesThatNoLongerMoveTheWatermark() {
    try (Job job = new Job(folder)) {
      Events events = new Events();
      job.sink(job.source(events));
      job.start();
      for (int time : new int[] {1, 2, 3}) {
        events.kept(time).watermark(time);
        Await.until("it is seen", () -> ask(job).json.at("/waiting/watermark").asInt() == time);
      }

      Await.cause(
              () -> {
                events.kept(3);
                return ask(job);
              },
              "not_advancing")
          .hasVerdict("waiting")
          .shows("/waiting/held_by/operator", "S", "/waiting/watermark", 3);
    }
  }

  @Test
  void aLongWatermarkIntervalIsNoFault() {
    try (Job job = new Job(folder, "pipeline.auto-watermark-interval=1h")) {
      job.sink(job.source(new Events().kept(1)).assignTimestampsAndWatermarks(byId()));
      job.start();

      Await.value(
              () -> Await.cause(() -> ask(job), "in_progress"),
              answer -> answer.json.at("/waiting/still_for").asLong() > 5_000)
          .shows("/waiting/cause", "in_progress");
    }
  }

  @Test
  void aBatchJobHasNoWatermarkUntilItEnds() {
    try (Job job = new Job(folder, "execution.runtime-mode=BATCH")) {
      DataStream<Event> events = job.env.fromSequence(0, Integer.MAX_VALUE).map(StallsTest::slowly);
      job.sink(events.assignTimestampsAndWatermarks(byId()));
      job.start();

      awaitCause(job, "batch");
      assertThat(text(job)).contains("BATCH mode");
    }
  }

  private static WatermarkStrategy<Event> byId() {
    return WatermarkStrategy.<Event>forMonotonousTimestamps()
        .withTimestampAssigner((event, unused) -> event.id);
  }

  private static Event lookUp(Event event) throws InterruptedException {
    if (event.id == HANGS) {
      Thread.sleep(Long.MAX_VALUE);
    }
    return event;
  }

  private static Event slowly(long id) throws InterruptedException {
    Thread.sleep(10);
    return new Event((int) id, "a", 1);
  }

  private static Answer ask(Job job) {
    return job.cli.ask("key = 'b'", 0, END);
  }

  private static Answer awaitCause(Job job, String cause) {
    return Await.cause(() -> ask(job), cause).hasVerdict("waiting");
  }

  private static String text(Job job) {
    return job.cli.run("text", "ask", "key = 'b'", "--from", "0", "--to", "" + END).out();
  }
}
