package dev.erebus.tests.cases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Folders;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyCasesTest {
  @TempDir Path folder;

  @Test
  void aSecondInputThatNeverCame() {
    try (Shown shown = Shown.ended(folder, "enrichment", "parallelism.default=2")) {

      shown
          .ask()
          .hasVerdict("missing")
          .shows(
              "/by_key/0/at",
              "Enrich",
              "/by_key/0/saw/left",
              1,
              "/by_key/0/saw/right",
              0,
              "/by_key/0/emitted",
              0)
          .showsAt("Enrich.left", "/samples/0/tuple/customer", "cat");
      assertThat(shown.text()).contains("left received 1, right 0, emitted 0");
      shown
          .job
          .cli
          .ask("--key", "3")
          .hasVerdict("met")
          .shows("/by_key/0/saw/right", 1, "/by_key/0/emitted", 1);
      shown
          .job
          .cli
          .ask("id = 4")
          .hasVerdict("missing")
          .shows("/traced/0/at", "Enrich", "/traced/0/in", 11, "/traced/0/out", 4);
      Command.Result refusal = shown.job.cli.run("text", "ask", "--key", "cat");
      assertThat(refusal.exit()).isEqualTo(2);
      assertThat(refusal.err()).contains("the key of Enrich is int");
    }
  }

  @Test
  void aKeyedProcessFunction() {
    try (Shown shown = Shown.ended(folder, "keyed-process")) {

      shown.ask().hasVerdict("missing").shows("/by_key/0/saw/input", 2, "/by_key/0/emitted", 0);
      shown
          .job
          .cli
          .ask("customer = 'ann'", "--key", "ann")
          .hasVerdict("met")
          .shows("/by_key/0/saw/input", 3, "/by_key/0/emitted", 1);
    }
  }

  @Test
  void aBroadcastCountsOnceWhateverTheParallelism() {
    try (Shown shown = Shown.ended(folder, "broadcast", "parallelism.default=2")) {

      shown
          .ask()
          .hasVerdict("missing")
          .shows("/by_key/0/saw/left", 2, "/by_key/0/saw/right", 2, "/by_key/0/emitted", 0);
      shown.job.cli.ask("--key", "ann").hasVerdict("met").shows("/by_key/0/emitted", 3);
    }
  }

  @Test
  void noKeyIsRecordedWhileAnythingIsRedacted() throws IOException {
    try (Shown shown = Shown.ended(folder, "keyed-process", "erebus.redact=customer")) {
      assertThat(shown.job.cli.run("text", "ask", "--key", "bob").err())
          .contains("the key of Loyalty is redacted");
      assertThat(Folders.text(shown.job.cli.runFolder().resolve("archive"))).doesNotContain("bob");
    }
  }
}
