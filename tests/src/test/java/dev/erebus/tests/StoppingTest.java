package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job that is stopped part way leaves its history in the channel. */
class StoppingTest {
  @TempDir Path folder;

  @Test
  void onCancellation() {
    try (Job job = startEndlessJob(folder)) {
      job.cancel();

      assertHistoryWasLeft(job.cli);
    }
  }

  @Test
  void onCtrlC() throws IOException {
    try (Command jvm = Command.java(EndlessJob.class, folder.toString())) {
      Await.until("the job runs", () -> jvm.outSoFar().contains("ready") || !jvm.isAlive());
      String signal = heedsSigint(jvm.pid()) ? "INT" : "TERM";
      Command.run("sh", "-c", "kill -" + signal + " " + jvm.pid()).succeeded();

      Command.Result result = jvm.await();
      assertThat(result.exit()).as(result.err()).isEqualTo(signal.equals("INT") ? 130 : 143);
    }
    assertHistoryWasLeft(new Cli(folder.resolve("channel")));
  }

  /** A background process ignores SIGINT, the second signal. SIGTERM runs the same hooks. */
  private static boolean heedsSigint(long pid) throws IOException {
    Path status = Path.of("/proc/" + pid + "/status");
    return Files.exists(status)
        && Files.readAllLines(status).stream()
            .anyMatch(line -> line.matches("SigCgt:.*[2367abef]"));
  }

  private static Job startEndlessJob(Path folder) {
    Job job = new Job(folder);
    Queue<String> results =
        job.filter(new Events().dropped(10).watermark(99).dropped(110).kept(120));
    job.submit();
    Await.until("the last event has passed", () -> !results.isEmpty());
    return job;
  }

  private static void assertHistoryWasLeft(Cli cli) {
    assertThat(cli.newestJob().get("state").asText()).isEqualTo("stopped");
    cli.ask("id = 10", 0, 100).hasVerdict("missing").has("F", "complete", 1);
    cli.ask("id = 120", 100, 200).hasVerdict("met");
    cli.ask("id = 110", 100, 200)
        .hasVerdict("unknown")
        .has("F", "incomplete", 1)
        .hasGap("F", "stopped");
  }

  static final class EndlessJob {
    private EndlessJob() {}

    public static void main(String[] arguments) {
      Job job = startEndlessJob(Path.of(arguments[0]));
      System.out.println("ready");
      job.awaitEnd();
    }
  }
}
