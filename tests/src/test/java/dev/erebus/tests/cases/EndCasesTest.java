package dev.erebus.tests.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.cases.Shop;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EndCasesTest {
  @TempDir Path folder;

  @Test
  void withNothingDroppedTheSourcesAreCounted() {
    try (Shown shown = Shown.ended(folder, "never-came")) {

      long inRange = Shop.ORDERS.stream().filter(Shown::isInFirstMinute).count();
      shown
          .ask()
          .hasVerdict("missing")
          .shows(
              "/sources/0/at",
              "Orders",
              "/sources/0/in_range/least",
              inRange,
              "/sources/0/in_range/most",
              inRange,
              "/sources/0/total",
              Shop.ORDERS.size());
      assertThat(shown.text())
          .contains(
              "Because  nothing with customer = 'dan' was seen to be dropped or produced",
              "Orders emitted 5 records in the range",
              "upstream of Flink");
    }
  }

  @Test
  void aSinkCannotCommitWithCheckpointingOff() {
    try (Shown shown = Shown.running(folder, "uncommitted")) {

      shown
          .askUntil(answer -> answer.count("Files") == 3)
          .hasVerdict("met")
          .shows(
              "/uncommitted/at",
              "Files",
              "/uncommitted/count",
              3,
              "/uncommitted/cause",
              "checkpointing_off");
      assertThat(shown.text()).contains("checkpointing is off");
    }
  }

  @Test
  void orUntilACheckpointCompletes() {
    // Whatever the interval, Flink 2 may take the first checkpoint once the least pause is over.
    try (Shown shown =
        Shown.running(
            folder,
            "uncommitted",
            "execution.checkpointing.interval=100000h",
            "execution.checkpointing.min-pause=100000h")) {

      shown
          .askUntil(answer -> answer.count("Files") == 3)
          .shows("/uncommitted/cause", "no_checkpoint_since");
      shown.job.checkpoint();
      shown.askUntil(answer -> answer.json.get("uncommitted").isNull()).hasVerdict("met");
    }
  }
}
