package dev.erebus.tests.cluster;

import static dev.erebus.tests.cluster.Trial.EARLY;
import static dev.erebus.tests.cluster.Trial.LATER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Answer;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults on a highly available session cluster, with the plugin in the job's jar. */
@Tag("full")
@ExtendWith(SharedSession.class)
class SessionTest {
  private final Standalone cluster = SharedSession.cluster();

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  private Trial trial;

  @BeforeEach
  void prepare() {
    trial = new Trial(folder);
  }

  @ParameterizedTest(name = "archived: {0}")
  @ValueSource(booleans = {false, true})
  void aTaskManagerIsKilled(boolean isArchived) {
    trial.settings.put("erebus.history.archive.enabled", "" + isArchived);
    try (FlinkJob job = submit(1)) {
      trial.checkpointMidway(job);
      cluster.killTaskManager();
      try {
        Answer meanwhile = trial.askAgain("--timeout", "1s");
        assertThat(meanwhile.inputs()).noneMatch(at -> meanwhile.marker(at).equals("complete"));
        assertThat(Trial.causes(meanwhile)).as("%s", meanwhile).contains("silent");
      } finally {
        cluster.startTaskManager();
      }

      job.awaitRestore();
      List<Answer> answers = trial.finish();
      answers.subList(0, isArchived ? 3 : 1).forEach(trial::assertHasAllButDoubtsIt);
      answers.forEach(answer -> answer.hasGap("F", "restored"));
    }
  }

  @Test
  void theJobManagerIsKilled() {
    try (FlinkJob job = submit(1)) {
      trial.checkpointMidway(job);
      cluster.killAndReplaceJobManager();

      job.awaitRestore();
      trial.finish().forEach(Trial::assertLacksOnlyOpenWindows);
    }
  }

  @ParameterizedTest(name = "archived: {0}")
  @ValueSource(booleans = {false, true})
  void rescaledBySavepointsOnRocksDb(boolean isArchived) {
    trial.settings.put("erebus.history.archive.enabled", "" + isArchived);
    trial.settings.put("state.backend.type", "rocksdb");
    int runs = 0;
    for (int limit : new int[] {EARLY, LATER}) {
      try (FlinkJob job = submit(++runs)) {
        trial.feedTo(limit);
        trial.settings.putAll(job.stopWithSavepoint(folder.resolve("savepoints")));
        trial.settings.put("parallelism.default", limit == EARLY ? "2" : "4");
      }
    }
    try (FlinkJob job = submit(++runs)) {
      job.awaitRestore();
      trial.finish().forEach(answer -> assertEarlierHistory(answer, isArchived));
    }
  }

  /** The barrier overtakes results that queue before a slow sink, and those are restored. */
  @Test
  void aTaskManagerIsKilledAfterAnUnalignedCheckpointOnRocksDb() {
    trial.settings.put("state.backend.type", "rocksdb");
    trial.settings.put("execution.checkpointing.incremental", "true");
    trial.settings.put("execution.checkpointing.unaligned.enabled", "true");
    try (FlinkJob job = submit(1)) {
      trial.feedTo(EARLY);
      trial.gate.slowDown();
      trial.gate.openTo(LATER);
      Patiently.await(
          "the joins are ahead of the sink",
          () -> trial.watermarkAt("I.left"),
          watermark -> watermark > EARLY + 200);
      job.checkpoint();
      cluster.killTaskManager();
      cluster.startTaskManager();
      JsonNode latest =
          Patiently.await(
                  "the checkpoint is listed",
                  job::checkpoints,
                  all -> all.at("/latest/completed").isObject())
              .at("/latest/completed");
      trial.gate.speedUp();

      assertThat(latest.required("persisted_data").asLong()).as("%s", latest).isPositive();
      job.awaitRestore();
      trial.finish();
    }
  }

  private static void assertEarlierHistory(Answer answer, boolean isArchived) {
    if (isArchived) {
      Trial.assertLacksOnlyOpenWindows(answer);
    } else {
      answer.hasGap("F", "restored");
    }
  }

  private FlinkJob submit(int runs) {
    FlinkJob job = cluster.submit(Standalone.JOBS_WITH_PLUGIN, trial.program(), trial.settings);
    job.awaitTasks(Integer.parseInt(trial.settings.get("parallelism.default")));
    trial.ask(runs);
    return job;
  }
}
