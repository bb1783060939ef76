package dev.erebus.tests.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a job stores is announced, stays within its limits, and goes when it is no longer wanted.
 */
class StorageTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "erebus.infer=true                    | , for 7 d and up to 10 gb or a tenth of the free"
            + " space.",
        "erebus.history.archive.age=90min     | , for 90 min and up to 10 gb",
        "erebus.history.archive.enabled=false | as each task ends, for 7 d",
        "erebus.history.age=1h                | as each task ends, for 7 d"
      })
  void aJobSaysWhatItStoresAndWhereAndForHowLong(String setting, String terms) {
    try (Captured err = Captured.err();
        Job job = new Job(folder, setting)) {
      job.filter(new Events().dropped(1).end());
      job.run();

      assertThat(err.text())
          .contains("It stores the job's results and dropped records in " + job.cli.channel, terms);
      assertThat(job.cli.newestJob().required("archive_bytes").isNull())
          .isEqualTo(terms.contains("as each task ends"));
    }
  }

  @ParameterizedTest(name = "archived: {0}")
  @ValueSource(booleans = {true, false})
  void aCrashLoopStaysWithinTheSize(boolean isArchived) {
    int attempts = 8;
    int size = 3 << 20;
    Shared<AtomicInteger> crashes = new Shared<>(new AtomicInteger());
    try (Job job =
        new Job(
            folder,
            "erebus.history.archive.enabled=" + isArchived,
            "erebus.history.archive.size=" + size,
            "restart-strategy.type=fixed-delay",
            "restart-strategy.fixed-delay.attempts=" + attempts,
            "restart-strategy.fixed-delay.delay=0s")) {
      // Each attempt records about a megabyte that cannot be compressed.
      job.sink(
          job.env
              .fromSequence(0, Long.MAX_VALUE)
              .map(
                  n -> {
                    if (n == 50_000 && crashes.get().incrementAndGet() <= attempts) {
                      throw new IllegalStateException("poison");
                    }
                    Thread.sleep(crashes.get().get() >= attempts ? 1000 : 0);
                    return UUID.randomUUID().toString();
                  })
              .filter(id -> id.isEmpty())
              .name("F"));
      job.start();
      Await.until("the crashes are over", () -> crashes.get().get() == attempts);

      Await.until("it is within its size", () -> Folders.bytes(job.cli.channel.toFile()) <= size);
      assertThat(Folders.bytes(job.cli.channel.toFile())).isGreaterThan(size / 3);
    }
  }

  @Test
  void aRunningJobDeletesAnotherJobsRunOnlyAtThatRunsOwnAge() {
    Path brief = finishedRun("Brief", "erebus.history.archive.age=1s");
    Path lasting = finishedRun("Lasting", "erebus.history.archive.age=1h");
    try (Job job = new Job(folder, "erebus.history.archive.age=1s")) {
      job.filter(new Events());
      job.start();

      Await.until("the brief run has gone", () -> !Files.exists(brief));
      assertThat(lasting).exists();
    }
  }

  @Test
  void cleanDeletesTheRunsThatWereAskedForAndNeverARunningOne() {
    Path first = finishedRun("First", "erebus.infer=true");
    Path second = finishedRun("Second", "erebus.infer=true");
    try (Job job = new Job(folder)) {
      job.filter(new Events());
      job.start();
      Cli cli = job.cli;

      assertThat(cli.run("text", "clean", "--older-than", "7d").succeeded().out())
          .contains("Deleted 0 runs", "1 run that is still running", "2 runs that are more recent");
      long bytes = Folders.bytes(first.toFile());
      JsonNode cleaned = cli.run("json", "clean", "--job", "first").succeeded().json();
      assertThat(cleaned.required("freed_bytes").asLong()).isEqualTo(bytes);
      assertThat(List.of(Files.exists(first), Files.exists(second))).containsExactly(false, true);

      assertThat(cli.run("text", "clean").succeeded().out()).contains("Deleted 1 run, and freed");
      assertThat(cli.countRuns()).isOne();
    }
  }

  @Test
  void aCopyOfAnOldRunIsNeitherTakenForTheNewestNorCleanedUnasked() throws IOException {
    Path copy = finishedRun("Job", "erebus.infer=true").resolveSibling("backup");
    Cli cli = new Cli(copy.getParent());
    Files.move(cli.runFolder(), copy);
    String newest = finishedRun("Job", "erebus.infer=true").getFileName().toString();

    cli.ask("TRUE").shows("/run", newest);
    assertThat(cli.run("text", "clean").succeeded().err()).contains("erebus clean --job backup");
    assertThat(copy.getParent().toFile().list()).containsExactly("backup");
    cli.run("text", "clean", "--job", "backup").succeeded();
    assertThat(copy).doesNotExist();
  }

  private Path finishedRun(String name, String setting) {
    try (Job job = new Job(folder, setting)) {
      job.filter(new Events().dropped(1).end());
      Await.unchecked(() -> job.env.executeAsync(name).getJobExecutionResult().get());
      return job.cli.runFolder();
    }
  }
}
