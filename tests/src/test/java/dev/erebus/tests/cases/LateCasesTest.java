package dev.erebus.tests.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.cases.LateCases;
import dev.erebus.examples.cases.Order;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Counters;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LateCasesTest {
  @TempDir Path folder;

  @Test
  void lateOrdersSayHowLateAndWhatWouldHaveKeptThem() {
    try (Shown shown = Shown.ended(folder, "late")) {

      // The watermark is 5 s and 1 ms behind the newest order: order 5 at 150 s, for order 6 at 55
      // s.
      Answer answer =
          shown
              .ask()
              .hasVerdict("missing")
              .has("Totals", "complete", 2)
              .showsAt(
                  "Totals",
                  "/reasons/late",
                  Counters.of("Totals", "numLateRecordsDropped"),
                  "/late/most_behind",
                  89_999,
                  "/late/bound_needed",
                  90_001,
                  "/late/outlier",
                  null,
                  "/samples/0/late_by",
                  19_999);
      assertThat(shown.ids(answer, "Totals")).containsExactly(4, 6);
      assertThat(shown.text()).contains("as late", "bound of 2 min would have kept them");
    }
  }

  @Test
  void anOrderExplainsOnlyTheSlidingWindowsThatItMissed() {
    try (Shown shown = Shown.ended(folder, "late-sliding")) {

      shown
          .ask()
          .has("Totals", "complete", 2)
          .showsAt(
              "Totals",
              "/late/wholly",
              Counters.of("Totals", "numLateRecordsDropped"),
              "/late/partly",
              1,
              "/samples/0/partly",
              true);
      Answer missed = shown.job.cli.ask("customer = 'cat'", Order.NOON, Order.NOON + 60_000);
      assertThat(shown.ids(missed.hasVerdict("missing"), "Totals")).containsExactly(4, 6);
      Answer entered =
          shown.job.cli.ask("customer = 'cat'", Order.NOON + 60_000, Order.NOON + 120_000);
      assertThat(shown.ids(entered.hasVerdict("met"), "Totals")).containsExactly(6);
    }
  }

  @Test
  void aLateSideOutputIsNotedAndIsAPathOfItsOwn() {
    try (Shown shown = Shown.ended(folder, "late-side-output")) {

      shown
          .ask()
          .hasVerdict("missing")
          .has("Totals", "complete", 2)
          .showsAt("Totals", "/late/side_output", "late", "/samples/0/went_to/0", "late");
      assertThat(shown.text()).contains("2 went to the side output late");
      shown.job.cli.ask("id = 4", "--of", "Late").hasVerdict("met").has("Totals", "complete", 0);
    }
  }

  @Test
  void aFarFutureTimestampIsShownWithItsSubtask() {
    try (Shown shown = Shown.ended(folder, "far-future")) {

      shown
          .ask()
          .has("Totals", "complete", 2)
          .showsAt(
              "Totals",
              "/late/outlier/timestamp",
              LateCases.ONE_FROM_THE_FUTURE.get(2).time,
              "/late/outlier/operator",
              "Orders",
              "/late/outlier/subtask",
              0);
      assertThat(shown.text())
          .contains("The timestamp 2025-05-06 12:00, from subtask 0 of Orders")
          .doesNotContain("would have kept");
    }
  }

  @Test
  void aTimestampOfTheNextWindowIsNotFarFuture() {
    assertThat(aboutOneLateAfter(65_000))
        .contains("6 s more out-of-orderness")
        .doesNotContain("far past");
  }

  @Test
  void aLeapGetsNoBoundEvenIfOneCouldCoverIt() {
    assertThat(aboutOneLateAfter(3_600_000)).contains("far past").doesNotContain("would have kept");
  }

  @Test
  void noBoundOfWeeksIsAdvised() {
    int weeks = 20 * 86_400_000;
    assertThat(aboutOneLateAfter(weeks, weeks + 1, weeks + 2))
        .contains("too far to wait for")
        .doesNotContain("would have kept");
  }

  private String aboutOneLateAfter(int... ahead) {
    try (Job job = new Job(folder)) {
      Events events =
          new Events().kept(1_000, 3_000).kept(ahead).watermark(ahead[0]).add("b", 1, 2_000);
      job.sink(
          job.source(events.end())
              .keyBy(event -> event.key)
              .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
              .reduce(Event::plus));
      job.run();
      return job.cli
          .run("text", "ask", "key = 'b'", "--from", "0", "--to", "60000")
          .out()
          .replaceAll("\\s+", " ");
    }
  }
}
