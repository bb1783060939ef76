package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A job that was restored, or has failed over, neither forgets a gap nor counts a tuple twice. */
class RestoreTest {
  /** With an archive in both runs, the time before a savepoint is no gap. */
  private static final String NO_ARCHIVE = "erebus.history.archive.enabled=false";

  @TempDir Path folder;
  private final Events events = new Events();

  /** Flink does not tell a task without state that it was restored. */
  @ParameterizedTest(name = "chained: {0}")
  @ValueSource(booleans = {true, false})
  void timeBeforeASavepointIsNotRuledOut(boolean isChained) {
    String chaining = "pipeline.operator-chaining.enabled=" + isChained;
    events.kept(10).dropped(20).watermark(99);
    String savepoint = savepointAt(99, job -> job.filter(events), chaining);

    try (Job job = new Job(folder, NO_ARCHIVE, chaining, savepoint)) {
      Queue<String> results = job.filter(events);
      events.kept(110).watermark(199).dropped(510).watermark(999);
      job.start();
      job.cli.awaitWatermark(999);

      assertThat(results).containsExactly("110,a,1");
      job.cli.ask("id = 10", 0, 100).hasVerdict("unknown").hasGap("K", "restored");
      job.cli.ask("id = 20", 0, 1000).hasVerdict("unknown").hasGap("F", "restored");
      job.cli.ask("id = 510", 500, 600).hasVerdict("missing").has("F", "complete", 1);
    }
  }

  @Test
  void tuplesAheadOfTheWatermarkAtASavepointAreNotRuledOut() {
    events.kept(240).dropped(250, 120).watermark(99);
    String savepoint = savepointAt(99, job -> job.filter(events));

    try (Job job = new Job(folder, NO_ARCHIVE, savepoint)) {
      job.filter(events);
      events.dropped(260, 130).watermark(109).watermark(999);
      job.start();
      job.cli.awaitWatermark(999);

      job.cli.ask("id = 240", 200, 300).hasVerdict("unknown").hasGap("F", "restored");
    }
  }

  /** The savepoint comes from a run without Erebus, so its tuples may have had any time so far. */
  @Test
  void timeThatNobodySawReachesToTheWallClockWhateverTheWatermarkWas() {
    String savepoint;
    try (Job job = new Job(folder, "erebus.enabled=false")) {
      Queue<String> results = job.filter(events.kept(1510));
      job.submit();
      Await.until("the result has come", () -> !results.isEmpty());
      savepoint = job.stopWithSavepoint();
    }

    try (Job job = new Job(folder, savepoint)) {
      job.filter(events);
      long tomorrow = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
      events.kept(1100).watermark(1199).emit(new Event(7, "a", 0), tomorrow).end();
      job.run();

      job.cli.ask("id = 1510", 1500, 1600).hasVerdict("unknown").hasGap("K", "restored");
      job.cli.ask("id = 7", tomorrow, tomorrow + 1).hasVerdict("missing").has("F", "complete", 1);
    }
  }

  /** Nothing after the restore hints at how far ahead it was. */
  @Test
  void aLoneTupleFarAheadAtASavepointIsNotRuledOut() {
    events.kept(5000, 10).watermark(99);
    String savepoint = savepointAt(99, job -> job.filter(events));

    try (Job job = new Job(folder, NO_ARCHIVE, savepoint)) {
      job.filter(events);
      events.kept(110).watermark(199).end();
      job.run();

      job.cli.ask("id = 5000", 5000, 5001).hasVerdict("unknown").hasGap("K", "restored");
    }
  }

  @Test
  void joinTuplesThatWereInStateAreNotRuledOut() {
    Consumer<Job> join =
        job ->
            job.sink(
                Joins.byKey(
                    job.source(events), TumblingEventTimeWindows.of(Duration.ofSeconds(1)), 0));
    events.add("alone", -1, 900).add("paired", -1, 20).watermark(9);
    String savepoint = savepointAt(9, join);

    try (Job job = new Job(folder, savepoint)) {
      join.accept(job);
      events.add("paired", 1, 30).add("early", -1, 40).watermark(999);
      job.start();
      job.cli.awaitWatermark(999);
      events.add("later", -1, 5500).end();
      job.awaitEnd();

      job.cli.ask("f0 = 20 AND f1 = 30", 0, 1000).hasVerdict("met");
      job.cli.ask("f0 = 900", 0, 1000).hasGap("J.left", "unrecorded");
      job.cli.ask("f0 = 5500", 5000, 6000).hasVerdict("missing").has("J.left", "complete", 1);
    }
  }

  @ParameterizedTest(name = "chained: {0}")
  @ValueSource(booleans = {true, false})
  void tuplesReplayedAfterAFailoverCountOnce(boolean isChained) {
    try (Job job =
        new Job(
            folder,
            "pipeline.operator-chaining.enabled=" + isChained,
            "execution.checkpointing.interval=1d",
            "restart-strategy.type=fixed-delay",
            "restart-strategy.fixed-delay.delay=0s",
            "erebus.ask=TRUE")) {
      Queue<String> results = job.filter(events);
      events.dropped(1, 2).kept(3).watermark(9);
      job.start();
      job.cli.awaitWatermark(9);
      job.checkpoint();
      events.dropped(11, 12).kept(13).watermark(19);
      job.cli.awaitWatermark(19);
      events.failOnce();
      Await.until("13 is replayed", () -> results.size() == 3);
      Await.value(job.cli::newestJob, run -> run.get("state").asText().equals("running"));
      events.dropped(21).watermark(29);
      job.cli.awaitWatermark(29);
      Answer whileRunning = job.cli.ask("TRUE", 0, 30);
      events.end();
      job.awaitEnd();

      assertThat(results).containsExactly("3,a,1", "13,a,1", "13,a,1");
      for (Answer answer :
          List.of(job.cli.show("startup"), whileRunning, job.cli.ask("TRUE", 0, 30))) {
        assertThat(answer.count("F")).as("%s", answer).isEqualTo(5);
        assertThat(answer.count("K")).as("%s", answer).isEqualTo(2);
        assertThat(job.cli.ids(answer.id(), "F")).containsExactly(1, 2, 11, 12, 21);
        answer.has("F", "complete", 5);
      }
    }
  }

  @Test
  void aQuestionLeftDuringAFailoverIsAnsweredAfterIt() {
    try (Job job =
        new Job(
            folder, "restart-strategy.type=fixed-delay", "restart-strategy.fixed-delay.delay=1s")) {
      job.filter(events);
      job.start();
      File ends = job.cli.runFolder().resolve("ends").toFile();
      events.failOnce();
      Await.until(
          "F and K have ended",
          () -> ends.exists() && ends.list((in, name) -> name.endsWith(".json")).length == 2);
      String id = job.cli.detach("id = 10");
      events.dropped(10).watermark(99);
      Await.value(job.cli::newestJob, run -> run.get("newest_event").asLong() == 10);

      Answer answer = job.cli.show(id);
      assertThat(answer.count("F")).as("%s", answer).isEqualTo(1);
    }
  }

  private String savepointAt(long watermark, Consumer<Job> build, String... settings) {
    try (Job job = new Job(folder, settings)) {
      build.accept(job);
      job.start();
      job.cli.awaitWatermark(watermark);
      return job.stopWithSavepoint();
    }
  }
}
