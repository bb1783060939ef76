package dev.erebus.tests.cases;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NestedCasesTest {
  @TempDir Path folder;

  @Test
  void onlyJanesTripIsFollowed() {
    try (Shown shown = Shown.ended(folder, "taxi")) {

      shown
          .ask()
          .hasVerdict("missing")
          .has("AfterTen", "complete", 1)
          .has("Flatten", "complete", 0)
          .showsAt(
              "AfterTen",
              "/match",
              "exact",
              "/samples/0/tuple/driver",
              "Jane",
              "/samples/0/tuple/start",
              "09:40");
      shown
          .job
          .cli
          .ask("route = 'Dock-Park' AND count_match(drivers, d -> d = 'John') = 2")
          .hasVerdict("met");
      shown
          .job
          .cli
          .ask("route = 'Dock-Park' AND count_match(drivers, d -> d = 'Omar') = 2")
          .hasVerdict("missing")
          .has("AfterTen", "complete", 1)
          .showsAt("AfterTen", "/samples/0/tuple/driver", "Omar");
      shown.job.cli.ask("contains(drivers, 'Vera')").has("Flatten", "complete", 1);
      shown
          .job
          .cli
          .ask("route = 'Dock-Park' AND contains(drivers, 'Vera')")
          .has("Flatten", "complete", 0);
    }
  }

  @Test
  void theCoAuthorsAreNot() {
    try (Shown shown = Shown.ended(folder, "dblp")) {

      shown
          .ask()
          .hasVerdict("missing")
          .has("InJournal", "complete", 1)
          .showsAt(
              "InJournal",
              "/samples/0/tuple/author",
              "Okafor",
              "/samples/0/tuple/journal",
              "VLDB J.");
    }
  }
}
