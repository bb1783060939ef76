package dev.erebus.tests.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** By default history outlasts memory, failovers and runs, but not its retention. */
class ArchiveTest {
  private static final String NO_ARCHIVE = "erebus.history.archive.enabled=false";
  private static final String SMALL_MEMORY = "erebus.history.memory=16kb";

  @TempDir Path folder;
  private final Events events = new Events();

  @Test
  void aQuestionReachesFarBeyondMemory() {
    events.dropped(IntStream.range(0, 100_000).toArray()).watermark(99_999);
    try (Job job = new Job(folder, SMALL_MEMORY, "erebus.overflow=block")) {
      job.filter(events);
      job.start();
      job.cli.awaitWatermark(99_999);

      job.cli.ask("id % 10 = 0").hasVerdict("missing").has("F", "running", 10_000);
      assertThat(job.cli.newestJob().required("history_start").isNull()).isTrue();
      assertThat(job.cli.run("text", "jobs").out()).contains("HISTORY FROM", "the start");
      job.cancel();
      job.cli.ask("id < 500", 0, 100_000).has("F", "complete", 500);
    }
  }

  @Test
  void withoutOneTheAnswerNamesTheSetting() {
    try (Job job = new Job(folder, NO_ARCHIVE, SMALL_MEMORY)) {
      job.filter(events.dropped(IntStream.range(0, 100_000).toArray()).end());
      job.run();

      assertThat(job.cli.run("text", "ask", "id = 1").out())
          .contains("erebus.history.archive.enabled");
      long start = job.cli.newestJob().required("history_start").asLong();
      assertThat(start).isBetween(1L, 99_999L);
      job.cli.ask("TRUE", start, 100_000).has("F", "complete", 100_000 - start);
    }
  }

  @ParameterizedTest(name = "chained: {0}")
  @ValueSource(booleans = {true, false})
  void oneAnswerSpansAFailoverAndARedeployment(boolean isChained) {
    String chaining = "pipeline.operator-chaining.enabled=" + isChained;
    String savepoint;
    try (Job job =
        new Job(
            folder,
            chaining,
            "execution.checkpointing.interval=1d",
            "restart-strategy.type=fixed-delay",
            "restart-strategy.fixed-delay.delay=0s")) {
      Queue<String> results = job.filter(events.dropped(1, 2).kept(3).watermark(9));
      job.start();
      job.cli.awaitWatermark(9);
      job.checkpoint();
      events.dropped(11).kept(12).watermark(19);
      job.cli.awaitWatermark(19);
      events.failOnce();
      Await.until("12 is replayed", () -> results.size() == 3);
      savepoint = job.stopWithSavepoint();
    }

    try (Job job = new Job(folder, chaining, savepoint)) {
      job.filter(events.dropped(21).watermark(29));
      job.start();
      job.cli.awaitWatermark(29);

      Answer answer = job.cli.ask("TRUE", 0, 30).has("F", "complete", 4).has("K", "complete", 2);
      assertThat(job.cli.ids(answer.id(), "F")).containsExactly(1, 2, 11, 21);
      job.cli.ask("id = 2").hasVerdict("missing").has("F", "running", 1);
    }
  }

  @Test
  void aFreshRunNamesTheOneThatSawTheRange() {
    String first;
    try (Job job = new Job(folder)) {
      job.filter(events.kept(10).end());
      job.run();
      first = job.cli.newestJob().required("run").asText();
    }
    try (Job job = new Job(folder)) {
      job.filter(new Events().kept(500).end());
      job.run();

      job.cli.ask("id = 10", 0, 100).shows("/earlier_run", first);
    }
  }

  @Test
  void retentionRemovesOldHistoryQuestionsAndRuns() {
    String age = "erebus.history.archive.age=2s";
    Path oldRun;
    try (Job job = new Job(folder, age)) {
      job.filter(new Events().dropped(1).end());
      job.run();
      oldRun = job.cli.runFolder();
    }

    try (Job job = new Job(folder, age, "execution.checkpointing.interval=1d")) {
      job.filter(events.dropped(1, 2).watermark(9));
      job.start();
      String asked = Await.value(() -> job.cli.ask("TRUE", 0, 10), a -> a.hasReached(9)).id();
      job.checkpoint();
      Await.value(job.cli::newestJob, run -> run.required("history_start").asLong() == 3);
      Await.until("the old run has gone", () -> !Files.exists(oldRun));

      assertThat(job.cli.runFolder().resolve("answers/" + asked)).doesNotExist();
      assertThat(job.cli.newestJob().required("archive_bytes").asLong()).isZero();
      job.cli.ask("TRUE", 0, 10).hasGap("F", "expired");
    }
  }
}
