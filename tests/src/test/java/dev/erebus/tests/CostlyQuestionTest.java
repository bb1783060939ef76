package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Questions that would keep a job busy for many minutes. */
class CostlyQuestionTest {
  private static final int EVENTS = 200_000;

  /** It builds about 600 KB of text for each tuple. */
  private static final String COSTLY =
      "replace(".repeat(6) + "key" + ", '-', '--------')".repeat(6) + " = 'x'";

  @TempDir Path folder;
  private final Events events = new Events();
  private Cli cli;

  @Test
  void theyEndWithTheirCommandsAndHoldUpNothingElse() {
    try (Job job = new Job(folder)) {
      cli = job.cli;
      job.sink(job.source(events));
      events.add("a-b-c", 1, IntStream.range(0, EVENTS).toArray()).watermark(EVENTS);
      job.start();
      cli.awaitWatermark(EVENTS);

      // Its lease is taken off, or it would lapse along with those below.
      Answer waiting = cli.ask("id = -1", 0, 2 * EVENTS).hasVerdict("waiting");
      String followed;
      try (Command follow = cli.start("json", "ask", COSTLY, "--follow", "--timeout=1h")) {
        followed = awaitQuestionAfter(1);
        Path kept = cli.runFolder().resolve("asked/" + followed + ".json");
        Await.until("it can be cancelled", () -> Files.exists(kept));
        signal(follow, "TERM");
      }

      for (String signal : List.of("INT", "TERM", "KILL")) {
        try (Command ask = cli.start("json", "ask", COSTLY, "--timeout=1h")) {
          awaitQuestionAfter(2);
          signal(ask, signal);
          if (!signal.equals("KILL")) {
            assertThat(active()).as("at once").hasSize(2);
          }
          Await.value(this::active, ids -> ids.size() == 2);
        }
      }
      assertThat(active()).containsExactly(waiting.id(), followed);

      cli.ask("id = 7").hasVerdict("met");
      cli.ask(COSTLY, "--timeout=2s").hasVerdict("unknown").hasGap("K", "costly");
      events.end();
      job.awaitEnd();
      assertThat(cli.newestJob().get("state").asText()).isEqualTo("finished");
      cli.ask("amount = 1").has("K", "complete", EVENTS);
    }
  }

  private static void signal(Command command, String name) {
    Command.run("sh", "-c", "kill -" + name + " " + command.pid()).succeeded();
    assertThat(command.await().exit()).isGreaterThan(128);
  }

  private List<String> active() {
    List<String> ids = new ArrayList<>();
    for (JsonNode id : cli.newestJob().get("active")) {
      ids.add(id.asText());
    }
    return ids;
  }

  /** Returns its id once the job has taken it up. */
  private String awaitQuestionAfter(int earlier) {
    String id = Await.value(this::active, ids -> ids.size() > earlier).get(earlier);
    Path answers = cli.runFolder().resolve("answers/" + id);
    Await.until("the job evaluates it", () -> Files.exists(answers));
    return id;
  }
}
