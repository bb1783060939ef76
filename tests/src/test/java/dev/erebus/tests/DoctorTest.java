package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code erebus doctor} says of real jobs. The command's own tests have the other cases. */
class DoctorTest {
  @TempDir Path folder;

  private static void assertSays(Job job, int exit, String... words) {
    Command.Result result = job.cli.run("text", "doctor");
    assertThat(result.out()).contains(words);
    assertThat(result.exit()).as(result.out()).isEqualTo(exit);
  }

  @Test
  void aJobThatRunsIsPausedAndEnds() {
    try (Job job = new Job(folder)) {
      Events events = new Events().kept(1).watermark(9);
      job.filter(events);
      job.start();
      assertSays(job, 0, "every subtask answered", "Erebus can answer about that run");

      job.cli.run("json", "pause").succeeded();
      assertSays(job, 1, "is paused", "erebus resume");

      job.cli.run("json", "resume").succeeded();
      events.end();
      job.awaitEnd();
      assertSays(job, 0, "has finished");
    }
  }

  @Test
  void aJobThatFailed() {
    try (Job job = new Job(folder)) {
      job.sink(job.source(new Events().add("a", 0, 1)).map(event -> 1 / event.amount));
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(ArithmeticException.class);
      assertSays(job, 0, "after at least one exception");
    }
  }

  @Test
  void aMisspeltSettingIsNamedUntilTheJobRunsWithoutIt() {
    try (Job job = new Job(folder, "erebus.redcat=key")) {
      job.name = "load postgres://ann:hunter2@db";
      job.filter(new Events().kept(1).end());
      job.run();
      assertSays(job, 1, "the job ***", "the nearest is erebus.redact");
      job.cli.run("json", "clean").succeeded();
      assertSays(job, 1, "No job has written");
    }
    try (Job job = new Job(folder, "erebus.redcat=key")) {
      job.filter(new Events().kept(1).end());
      job.run();
      assertSays(job, 1, "Erebus is off for the job test");
    }
    try (Job job = new Job(folder)) {
      job.filter(new Events().kept(1).end());
      job.run();
      assertSays(job, 0, "Erebus can answer about that run");
    }
  }
}
