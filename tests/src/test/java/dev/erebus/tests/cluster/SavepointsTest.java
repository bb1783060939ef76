package dev.erebus.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.Launcher;
import dev.erebus.tests.cluster.job.EveryOperator;
import dev.erebus.tests.cluster.job.Gate;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Folders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job goes from savepoint to savepoint, with Erebus and without, and its output is the same. */
@Tag("full")
@ExtendWith(SharedSession.class)
class SavepointsTest {
  /** So that no savepoint falls on the end of a window. */
  private static final int STEP = 157;

  private static final List<Plugin> RUNS =
      List.of(Plugin.ABSENT, Plugin.WITH_PROVENANCE, Plugin.DISABLED, Plugin.ON, Plugin.ABSENT);

  private static List<String> undisturbed;

  private enum Plugin {
    ABSENT,
    DISABLED,
    ON,
    WITH_PROVENANCE
  }

  @BeforeAll
  static void runUndisturbed(@TempDir Path folder) throws IOException {
    Gate gate = new Gate(folder.toFile());
    gate.openTo(STEP * RUNS.size());
    gate.end();
    submit(folder, Plugin.ABSENT, false, Map.of()).awaitFinish();
    undisturbed = Folders.sortedLines(folder.resolve("output"));
    assertThat(undisturbed.stream().map(line -> line.split(" ")[0]).distinct()).hasSize(21);
  }

  @ParameterizedTest(name = "uids: {0}, state: {1}")
  @CsvSource({"false, hashmap", "true, rocksdb"})
  void everyOperatorRestoresEitherWay(boolean hasUids, String backend, @TempDir Path folder)
      throws IOException {
    Gate gate = new Gate(folder.toFile());
    Map<String, String> settings = new HashMap<>(Map.of("state.backend.type", backend));
    for (int run = 1; run <= RUNS.size(); run++) {
      gate.openTo(STEP * run);
      try (FlinkJob job = submit(folder, RUNS.get(run - 1), hasUids, settings)) {
        if (run < RUNS.size()) {
          job.awaitTasks(1);
          Patiently.await("all is read", gate::reached, reached -> reached == gate.limit());
          settings.putAll(job.stopWithSavepoint(folder.resolve("savepoints")));
        } else {
          gate.end();
          job.awaitFinish();
        }
      }
    }

    assertThat(Folders.sortedLines(folder.resolve("output"))).isEqualTo(undisturbed);
    Cli cli = new Cli(folder.resolve("channel"));
    assertThat(cli.countRuns()).isEqualTo(2);
    for (JsonNode operator : cli.graph().required("operators")) {
      if (!List.of("source", "map", "timestamps").contains(operator.get("kind").asText())) {
        // A rolling sum drops nothing, and a committer takes no tuples.
        assertThat(operator.path("watched").asBoolean())
            .as("%s", operator)
            .isEqualTo(!operator.get("name").asText().matches("rollingSum|.*Committer"));
      }
    }
  }

  private static FlinkJob submit(
      Path folder, Plugin plugin, boolean hasUids, Map<String, String> more) {
    Map<String, String> settings = new HashMap<>(more);
    settings.put("execution.checkpointing.interval", "1s");
    settings.put("execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString());
    settings.put("restart-strategy.type", "none");
    settings.put("erebus.channel", folder.resolve("channel").toString());
    settings.put("erebus.enabled", "" + (plugin != Plugin.DISABLED));
    settings.put("erebus.provenance", "" + (plugin == Plugin.WITH_PROVENANCE));
    List<String> program =
        List.of(
            Launcher.class.getName(),
            EveryOperator.class.getName(),
            folder.toString(),
            "" + hasUids);
    Standalone cluster = SharedSession.cluster();
    return plugin == Plugin.ABSENT
        ? cluster.submit(Standalone.JOBS, program.subList(1, program.size()), settings)
        : cluster.submit(Standalone.JOBS_WITH_PLUGIN, program, settings);
  }
}
