package dev.erebus.tests.cluster;

import static dev.erebus.tests.cluster.Trial.EARLY;
import static dev.erebus.tests.cluster.Trial.LATER;
import static dev.erebus.tests.cluster.Trial.PARALLELISM;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Clusters in application mode, where the JobManager runs the job's main method as it starts. */
@Tag("full")
class ApplicationTest {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void withTheListenerInLibAndRescaledInPlace() throws IOException {
    Trial trial = new Trial(folder).withListener();
    try (Standalone cluster = new Standalone("application-lib")) {
      cluster.with(Standalone.PLUGIN, "lib").with(Standalone.JOBS, "usrlib").with(trial.settings);
      cluster.with(
          Map.of(
              "erebus.history.archive.enabled", "true",
              "jobmanager.scheduler", "adaptive",
              "jobmanager.adaptive-scheduler.scaling-interval.min", "0s",
              "jobmanager.adaptive-scheduler.executing.resource-stabilization-timeout", "1s",
              "jobmanager.adaptive-scheduler.rescale-trigger.max-delay", "100ms"));
      FlinkJob job = start(cluster, trial);
      trial.feedTo(EARLY);
      job.checkpoint();
      trial.feedTo(EARLY + 500);
      job.rescale(2);
      trial.feedTo(LATER);
      job.checkpoint();
      trial.feedTo(LATER + 500);
      job.rescale(4);

      trial.finish().forEach(Trial::assertLacksOnlyOpenWindows);
      assertThat(cluster.jobManager().awaitExit()).isZero();
    }
  }

  /**
   * The new JobManager runs the main method again, but the job that it recovers is the same run.
   */
  @Test
  void withThePluginInTheJobAndTheJobManagerKilled() throws IOException {
    Trial trial = new Trial(folder);
    try (Standalone cluster = new Standalone("application")) {
      cluster.with(Standalone.JOBS_WITH_PLUGIN, "usrlib").with(trial.settings);
      FlinkJob job = start(cluster.withHighAvailability(), trial);
      trial.checkpointMidway(job);
      cluster.killAndReplaceJobManager();
      job.awaitRestore();

      trial.finish().forEach(Trial::assertLacksOnlyOpenWindows);
      assertThat(trial.cli.countRuns()).isOne();
      assertThat(cluster.jobManager().awaitExit()).isZero();
    }
  }

  private static FlinkJob start(Standalone cluster, Trial trial) {
    FlinkJob job = cluster.startApplication(trial.program());
    job.awaitTasks(PARALLELISM);
    trial.ask(1);
    return job;
  }
}
