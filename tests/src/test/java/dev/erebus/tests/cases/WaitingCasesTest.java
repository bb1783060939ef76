package dev.erebus.tests.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.cases.Order;
import dev.erebus.examples.cases.Shop;
import dev.erebus.examples.source.Partitions;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitingCasesTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "silent-partition, silent_partition, Totals, Totals,     Orders,   0, partition-1,"
        + " withIdleness",
    "no-split,         no_split,         Totals, Totals,     Orders,   1, null,        Lower the"
        + " source",
    "all-quiet,        all_quiet,        Totals, Totals,     Orders,   0, partition-0, has stood at"
        + " 2024-05-06 12:00:44.999",
    "quiet-input,      quiet_input,      Paid,   Paid.right, Payments, 0, partition-0, holds back"
        + " Paid.right",
    "no-watermarks,    no_watermarks,    Totals, Totals,     Orders,   0, partition-0,"
        + " forBoundedOutOfOrderness"
  })
  void theCauseIsNamed(
      String name,
      String cause,
      String at,
      String input,
      String holder,
      int subtask,
      String split,
      String words) {
    try (Shown shown = Shown.running(folder, name)) {
      Await.cause(shown::ask, cause)
          .hasVerdict("waiting")
          .shows(
              "/waiting/at",
              at,
              "/waiting/input",
              input,
              "/waiting/held_by/operator",
              holder,
              "/waiting/held_by/subtask",
              subtask,
              "/waiting/held_by/split",
              split);
      assertThat(shown.text()).contains(words);
    }
  }

  @Test
  void aHealthyJobHasNotGotThereYet() {
    try (Shown shown = Shown.running(folder, "in-progress")) {

      Await.value(
              () -> Await.cause(shown::ask, "in_progress"),
              answer -> answer.json.at("/waiting/watermark").isNumber())
          .hasVerdict("waiting")
          .shows("/waiting/at", "Totals", "/waiting/held_by/operator", "Orders", "/hints", "[]");
    }
  }

  @Test
  void anIdleSubtaskHoldsNothingBack() {
    try (Job job = new Job(folder)) {
      WatermarkStrategy<Order> idling =
          WatermarkStrategy.<Order>forMonotonousTimestamps()
              .withTimestampAssigner((order, unused) -> order.time);
      DataStream<Order> open =
          job.env.fromSource(
              Partitions.open(List.of(Shop.ORDERS)),
              idling,
              "Open",
              TypeInformation.of(Order.class));
      DataStream<Order> idle =
          job.env.fromSource(
              Partitions.open(List.of(List.<Order>of())),
              idling.withIdleness(Duration.ofMillis(50)),
              "Idle",
              TypeInformation.of(Order.class));
      job.sink(open.union(idle));
      job.start();
      Await.cause(() -> job.cli.ask("id = 8", Order.NOON, Order.NOON + 600_000), "all_quiet")
          .shows("/waiting/held_by/operator", "Open", "/waiting/watermark", Order.NOON + 129_999);
    }
  }
}
