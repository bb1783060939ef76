package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.Queue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The range is the user's. The job runs, with its watermark five minutes behind its events. */
class RangeTest {
  private static final long NOON = 1_714_996_800_000L;
  private static final long YEAR_2024 = 1_704_067_200_000L;
  private static final long YEAR_2100 = 4_102_444_800_000L;

  @TempDir static Path folder;
  private static Job job;

  /** An event a second for ten minutes. F drops number 590, and number 9 is stamped in 2100. */
  @BeforeAll
  static void start() {
    job = new Job(folder);
    Events events = new Events();
    Queue<String> results = job.filter(events);
    for (int id = 0; id < 600; id++) {
      events.emit(new Event(id, "a", id == 590 ? 0 : 1), id == 9 ? YEAR_2100 : NOON + id * 1000L);
    }
    events.watermark(NOON + 300_000);
    job.start();
    Await.until("all have passed", () -> results.size() == 599);
  }

  @AfterAll
  static void stop() {
    job.close();
  }

  @Test
  void withNoBoundNothingPastTheWatermarkIsCutOff() {
    job.cli.ask("id = 595").hasVerdict("met").shows("/from", null, "/to", null);
    job.cli.ask("id = 9").hasVerdict("met");
    job.cli.ask("id = 590").hasVerdict("missing").has("F", "running", 1);
  }

  @Test
  void lastSetsOnlyAStartWhichAnOutlierDoesNotMove() {
    var answer = job.cli.ask("id = 595", "--last", "1m").hasVerdict("met").shows("/to", null);
    assertThat(answer.json.get("from").asLong()).isBetween(NOON + 530_000, NOON + 539_000);
    job.cli.ask("id = 400", "--last", "1m").hasVerdict("missing");
  }

  @Test
  void epochSecondsAndYearsAreUnderstood() {
    job.cli
        .ask("id = 30", NOON / 1000, NOON / 1000 + 60)
        .hasVerdict("met")
        .shows("/from", NOON, "/to", NOON + 60_000);
    job.cli
        .ask("id = 30", 2024, 2100)
        .hasVerdict("met")
        .shows("/from", YEAR_2024, "/to", YEAR_2100);
  }
}
