package dev.erebus.tests.cluster;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A session cluster with the plugin in lib, and not in the job's jar. */
@Tag("full")
class LibTest {
  @TempDir Path folder;

  @Test
  void aJobFromFlinkRunIsAnsweredAndLaterOnesLeaveNothingBehind() throws IOException {
    try (Standalone cluster = new Standalone("lib")) {
      cluster.with(Standalone.PLUGIN, "lib").startSession();
      Trial trial = new Trial(folder);
      try (FlinkJob job = cluster.run(Standalone.JOBS, trial.program(), trial.settings)) {
        job.awaitTasks(Trial.PARALLELISM);
        trial.ask(1);
        trial.finish().forEach(Trial::assertComplete);
      }

      new Churn(cluster, Standalone.JOBS, folder).assertNoLeakAfter(5);
    }
  }
}
