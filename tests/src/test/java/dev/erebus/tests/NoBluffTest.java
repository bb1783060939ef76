package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Situations in which a careless answer would be met, missing or complete, and wrong. */
class NoBluffTest {
  @TempDir Path folder;
  private final Events events = new Events();

  public record Login(String owner, String password, boolean isValid) {}

  @Test
  void aRedactedAttributeDecidesNothingAndIsNeverWritten() throws IOException {
    try (Job job = new Job(folder, "erebus.redact=password", "erebus.ask=TRUE")) {
      Script<Login> logins = new Script<>(TypeInformation.of(Login.class));
      logins.emit(new Login("margaret", "hunter2", true), 1);
      logins.emit(new Login("barbara", "hunter3", false), 2).end();
      job.sink(job.source(logins).filter(Login::isValid).name("F"));
      job.run();

      job.cli.ask("password LIKE 'hunt%'").hasVerdict("unknown").has("F", "complete", 1);
      job.cli.ask("password = 'other'").hasVerdict("unknown").has("F", "complete", 1);
      job.cli.ask("NOT password = 'other'").hasVerdict("unknown");
      job.cli.ask("password IS NULL").hasVerdict("unknown");
      job.cli.ask("owner = 'margaret'").hasVerdict("met");
      job.cli.ask("owner = 'barbara' AND password = 'other'").hasVerdict("missing");

      assertThat(Folders.text(job.cli.channel)).doesNotContain("hunter");
      // An attribute that is not redacted can be found in this way.
      assertThat(Folders.text(job.cli.runFolder().resolve("archive"))).contains("barbara");
    }
  }

  @Test
  void aResultMayStillComeWithinAllowedLateness() {
    try (Job job = new Job(folder)) {
      job.sink(
          Event.keepPositive(
              job.source(events)
                  .keyBy(event -> event.key)
                  .window(TumblingEventTimeWindows.of(Duration.ofMillis(100)))
                  .allowedLateness(Duration.ofMillis(50))
                  .reduce(Event::plus)));
      events.kept(10).watermark(148);
      job.start();
      job.cli.awaitWatermark(148);
      job.cli.ask("amount = 2", 0, 100).hasVerdict("waiting").has("F", "running", 0);

      events.kept(20).watermark(149);
      job.cli.awaitWatermark(149);
      job.cli.ask("amount = 2", 0, 100).hasVerdict("met");
      job.cli.ask("amount = 3", 0, 100).hasVerdict("missing").has("F", "complete", 0);
    }
  }

  @Test
  void aRangeBeforeTheHistoryIsNotRuledOutAfterTheEndEither() {
    try (Job job = new Job(folder, "erebus.history.age=100ms")) {
      job.filter(events);
      events.kept(10, 90).dropped(20, 95).watermark(999);
      job.start();
      job.cli.awaitWatermark(999);
      job.cli.ask("id = 10", 0, 50).hasVerdict("unknown").has("F", "empty/before_history", 0);

      events.end();
      job.awaitEnd();
      job.cli.ask("id = 10", 0, 50).hasVerdict("unknown").has("F", "empty/before_history", 0);
    }
  }

  @Test
  void timeIsUnknownUpstreamOfTimestampAssignment() {
    try (Job job = new Job(folder)) {
      job.sink(
          Event.keepPositive(job.source(events))
              .assignTimestampsAndWatermarks(
                  WatermarkStrategy.<Event>forMonotonousTimestamps()
                      .withTimestampAssigner((event, sourceTime) -> event.id)));
      events.emit(new Event(1500, "a", 0), 1).emit(new Event(3001, "a", 1), 2).watermark(9000);
      job.start();
      job.cli.awaitWatermark(3000);

      // The source's own timestamps and watermark say nothing about the range.
      job.cli.ask("id = 1500", 1000, 2000).hasVerdict("missing").has("F", "running", 1);
    }
  }

  @Test
  void whatTheMemoryCapEvictedIsNotRuledOut() {
    try (Job job =
        new Job(folder, "erebus.history.archive.enabled=false", "erebus.history.memory=16kb")) {
      job.filter(events);
      for (int time = 0; time < 100_000; time += 2) {
        events.kept(time).dropped(time + 1);
      }
      events.end();
      job.run();

      job.cli.ask("id = 0", 0, 100_000).hasVerdict("unknown").hasGap("K", "evicted");
      job.cli.ask("id = 1", 0, 100_000).hasGap("F", "evicted");
      job.cli.ask("id = 99999", 99_990, 100_000).hasVerdict("missing").has("F", "complete", 1);
    }
  }

  @Test
  void aDamagedHistoryFileIsNamed() throws IOException {
    Cli cli = finishedJob();
    List<Path> history = Folders.files(cli.runFolder().resolve("archive"));
    for (Path file : history) {
      byte[] content = Files.readAllBytes(file);
      content[20] ^= 1;
      Files.write(file, content);
    }

    Answer answer = cli.ask("id = 10", 0, 100).hasVerdict("unknown").hasGap("F", "damaged");
    assertThat(answer.json.get("damaged").findValuesAsText("file"))
        .containsExactlyInAnyOrderElementsOf(
            history.stream().map(file -> cli.runFolder().relativize(file).toString()).toList());
    assertThat(cli.run("text", "show").out()).contains(history.get(0).getFileName().toString());
  }

  @Test
  void aSubtaskWithoutItsEndRecordIsNamed() throws IOException {
    Cli cli = finishedJob();
    for (Path file : Folders.files(cli.runFolder().resolve("ends"))) {
      Files.delete(file);
    }

    Answer answer = cli.ask("id = 10", "--from", "0", "--to", "100", "--timeout", "100ms");
    answer.hasVerdict("unknown").hasGap("F", "silent").hasGap("K", "silent");
    assertThat(answer.at("K").get("gaps").findValuesAsText("subtask")).containsExactly("0");
  }

  private Cli finishedJob() {
    try (Job job = new Job(folder)) {
      job.filter(events.kept(10).dropped(20).end());
      job.run();
      job.cli.ask("id = 10", 0, 100).hasVerdict("met").has("F", "complete", 0);
      return job.cli;
    }
  }
}
