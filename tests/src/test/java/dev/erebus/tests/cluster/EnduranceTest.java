package dev.erebus.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.Launcher;
import dev.erebus.tests.cluster.job.Gate;
import dev.erebus.tests.cluster.job.Letters;
import dev.erebus.tests.harness.Cli;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What a session cluster holds after many jobs, and in the course of a long one. */
@Tag("full")
@ExtendWith(SharedSession.class)
class EnduranceTest {
  private static final long CAP_BYTES = 16 << 20;

  /** Enough to fill the history of both TaskManagers. */
  private static final int USUAL_INPUT = 40_000;

  private final Standalone cluster = SharedSession.cluster();

  @TempDir Path folder;

  @Test
  void fiftyJobsThatBringThePluginLeaveNothingBehind() {
    new Churn(cluster, Standalone.JOBS_WITH_PLUGIN, folder).assertNoLeakAfter(50);
  }

  @Test
  void tenTimesTheUsualInputTakesNoMoreMemory() {
    Cli cli = new Cli(folder.resolve("channel"));
    Gate gate = new Gate(folder.toFile());
    Map<String, String> settings =
        Map.of(
            "erebus.channel",
            cli.channel.toString(),
            "erebus.history.memory",
            "" + CAP_BYTES,
            "erebus.history.archive.enabled",
            "false",
            "erebus.ask",
            "id % 100 = 0",
            "parallelism.default",
            "4");
    List<String> program =
        List.of(Launcher.class.getName(), Letters.class.getName(), folder.toString());
    try (FlinkJob job = cluster.submit(Standalone.JOBS_WITH_PLUGIN, program, settings)) {
      job.awaitTasks(4);
      Patiently.await("the run is in the channel", cli::countRuns, runs -> runs == 1);
      feedWithinTheCap(cli, gate, USUAL_INPUT);
      List<Long> usual = residentBytes();
      for (int times = 2; times <= 10; times++) {
        feedWithinTheCap(cli, gate, times * USUAL_INPUT);
      }

      List<Long> soaked = residentBytes();
      for (int at = 0; at < soaked.size(); at++) {
        assertThat(soaked.get(at) - usual.get(at)).as("the growth").isLessThan(CAP_BYTES);
      }
      long end = 10 * USUAL_INPUT;
      cli.ask("id = 3", 0, end).hasVerdict("unknown").hasGap("F", "evicted");
      cli.ask("id = " + (end - 1), end - 100, end).hasVerdict("missing").has("F", "complete", 1);
    }
  }

  private static void feedWithinTheCap(Cli cli, Gate gate, long letters) {
    gate.openTo(letters);
    JsonNode full =
        Patiently.await(
            "all is recorded",
            cli::newestJob,
            run -> {
              assertThat(historyBytes(run)).as("%s", run).isLessThanOrEqualTo(2 * CAP_BYTES);
              return run.required("recorded").asLong() >= letters;
            });
    assertThat(historyBytes(full)).as("%s", full).isGreaterThan(CAP_BYTES);
  }

  private static long historyBytes(JsonNode run) {
    return run.required("history_bytes").asLong();
  }

  private List<Long> residentBytes() {
    return cluster.taskManagers().stream()
        .map(Footprint::of)
        .map(Footprint::residentBytes)
        .toList();
  }
}
