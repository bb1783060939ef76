package dev.erebus.tests.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.cases.Shop;
import dev.erebus.tests.harness.Answer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputCasesTest {
  @TempDir Path folder;

  @Test
  void aFlatMapThatGivesNothing() {
    try (Shown shown = Shown.ended(folder, "flat-map")) {

      shown
          .ask()
          .hasVerdict("missing")
          .has("Parcels", "complete", 1)
          .showsAt("Parcels", "/reasons/no_output", 1)
          // It emits in a loop, of which any one turn might give nothing.
          .shows(
              "/traced/0/may_drop", "parts of a record, when it emits output for the other parts");
      assertThat(shown.ids(shown.job.cli.ask("TRUE"), "Parcels"))
          .isEqualTo(Shown.idsOf(Shop.ORDERS, order -> order.amount == 0));
    }
  }

  @Test
  void eachSinkIsToldOfWhatWentToTheOther() {
    try (Shown shown = Shown.ended(folder, "side-output")) {

      shown
          .ask()
          .hasVerdict("missing")
          .showsAt(
              "BySize",
              "/reasons/diverted",
              1,
              "/reasons/no_output",
              1,
              "/samples/0/went_to/0",
              "large");
      assertThat(shown.text()).contains("went to the side output large");
      assertThat(shown.ids(shown.job.cli.ask("TRUE", "--of", "Out"), "BySize"))
          .isEqualTo(Shown.idsOf(Shop.ORDERS, order -> order.amount == 0 || order.amount > 60));
      Answer aside =
          shown
              .job
              .cli
              .ask("id > 1", "--of", "Review", "--to", "2024-05-06 12:01")
              .showsAt("BySize", "/match", "exact");
      assertThat(shown.ids(aside, "BySize"))
          .isEqualTo(
              Shown.idsOf(
                  Shop.ORDERS,
                  order -> order.id > 1 && order.amount <= 60 && Shown.isInFirstMinute(order)));
    }
  }

  @Test
  void aWindowFunctionThatGivesNothing() {
    try (Shown shown = Shown.ended(folder, "window-function")) {

      Answer answer =
          shown
              .ask()
              .hasVerdict("missing")
              .showsAt("Repeats", "/reasons/no_output", 1, "/samples/0/key", "bob");
      assertThat(shown.ids(answer, "Repeats")).containsExactly(2);
      assertThat(shown.ids(shown.job.cli.ask("TRUE"), "Repeats")).containsExactly(2, 4, 6, 7);
    }
  }

  @Test
  void aLoserOfMaxByIsShownWithTheWinner() {
    try (Shown shown = Shown.ended(folder, "max-by")) {

      shown
          .ask()
          .hasVerdict("missing")
          .showsAt(
              "Largest", "/reasons/superseded", 1, "/match", "exact", "/samples/0/winner/id", 3);
      assertThat(shown.text()).contains("lost to id=3");
      assertThat(shown.ids(shown.job.cli.ask("TRUE"), "Largest")).containsExactly(1, 5);
    }
  }

  @Test
  void soIsOneOfARollingMinBy() {
    try (Shown shown = Shown.ended(folder, "rolling-min-by")) {

      shown
          .ask()
          .hasVerdict("missing")
          .showsAt("Smallest", "/reasons/superseded", 1, "/samples/0/winner/id", 1);
      assertThat(shown.ids(shown.job.cli.ask("TRUE"), "Smallest")).containsExactly(3, 7);
    }
  }
}
