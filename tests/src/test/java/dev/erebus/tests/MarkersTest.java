package dev.erebus.tests;

import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Figure 2 of the paper, and the four verdicts, on a job whose watermark stands at 299. */
class MarkersTest {
  @TempDir static Path folder;
  private static Job job;

  /** F keeps 0, 20, 40 and so on, and drops 10, 30, 50. History reaches back to 199. */
  @BeforeAll
  static void start() {
    job = new Job(folder, "erebus.history.age=100ms");
    Events events = new Events();
    DataStream<Event> kept = Event.keepPositive(job.source(events));
    job.sink(kept);
    job.sink(
        kept.keyBy(event -> event.key)
            .window(TumblingEventTimeWindows.of(Duration.ofMillis(100)))
            .reduce(Event::plus)
            .map(sum -> sum.amount),
        "Sums");
    for (int time = 0; time < 300; time += 20) {
      events.kept(time).dropped(time + 10);
    }
    events.watermark(299);
    job.start();
    job.cli.awaitWatermark(299);
  }

  @AfterAll
  static void stop() {
    job.close();
  }

  @Test
  void aRangeWithinHistoryIsComplete() {
    job.cli.ask("amount = 0", 210, 250).hasVerdict("missing").has("F", "complete", 2);
  }

  @Test
  void aRangeThatStartsBeforeHistoryIsIncomplete() {
    job.cli.ask("amount = 0", 150, 250).hasVerdict("unknown").has("F", "incomplete", 2);
  }

  @Test
  void aRangeThatEndsAfterTheWatermarkIsRunning() {
    job.cli.ask("amount = 0", 250, 301).hasVerdict("waiting").has("F", "running", 3);
  }

  @Test
  void aRangeThatEndsAtTheWatermarkIsComplete() {
    job.cli.ask("amount = 0", 250, 300).hasVerdict("missing").has("F", "complete", 3);
  }

  @Test
  void aRangeBeforeHistoryIsEmpty() {
    job.cli.ask("amount = 0", 0, 100).hasVerdict("unknown").has("F", "empty/before_history", 0);
  }

  @Test
  void aRangeInWhichNoWindowEndsIsUnsatisfiable() {
    job.cli.ask("value = 5", 210, 250).has("F", "empty/unsatisfiable", 0);
  }

  @Test
  void aResultMeetsTheExpectationWhateverIsLacking() {
    job.cli.ask("id = 220", 0, 1000).hasVerdict("met").has("K", "running", 1);
  }

  @Test
  void withNoRangeWhatHasLeftHistoryLeavesItUnknown() {
    job.cli
        .ask("id = 250")
        .hasVerdict("unknown")
        .has("F", "running", 1)
        .shows("/from", null, "/to", null);
    job.cli.ask("id = 250", "--from", "200").hasVerdict("missing");
  }
}
