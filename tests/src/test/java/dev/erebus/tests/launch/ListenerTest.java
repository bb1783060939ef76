package dev.erebus.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.erebus.Erebus;
import dev.erebus.Listener;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Cluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A setting alone attaches Erebus. */
class ListenerTest {
  @TempDir Path folder;

  private Cli cli() {
    return new Cli(folder.resolve("channel"));
  }

  private static Configuration listening(Configuration configuration) {
    configuration.setString("execution.job-listeners", Listener.class.getName());
    return configuration;
  }

  private Configuration withChannel() {
    Configuration configuration = Cluster.clientConfiguration();
    configuration.setString("erebus.channel", cli().location);
    return configuration;
  }

  @SuppressWarnings("try") // Closing may be interrupted.
  private static void runOn(StreamExecutionEnvironment env) throws Exception {
    List<Long> results = new ArrayList<>();
    env.setParallelism(1);
    try (CloseableIterator<Long> collected =
        env.fromSequence(1, 4).filter(number -> number % 2 == 0).name("Even").executeAndCollect()) {
      collected.forEachRemaining(results::add);
    }
    assertThat(results).containsExactly(2L, 4L);
  }

  private void assertWatchedOnce() {
    assertThat(cli().countRuns()).isOne();
    cli().ask("value = 3").hasVerdict("missing").has("Even", "complete", 1);
  }

  @Test
  void asTheEnvironmentIsMade() throws Exception {
    runOn(new StreamExecutionEnvironment(listening(withChannel())));
    assertWatchedOnce();
  }

  @Test
  void whenItIsConfiguredLaterAndAgain() throws Exception {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(withChannel());
    env.configure(listening(new Configuration()));
    env.configure(listening(new Configuration()));
    runOn(env);
    assertWatchedOnce();
  }

  @Test
  void besideACallToAttachWhoseDeclarationsHold() {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(listening(withChannel()));
    Erebus.attach(env).watchOnly("Odd");
    assertThatIllegalArgumentException().isThrownBy(() -> runOn(env)).withMessageContaining("Odd");
  }

  /** The setting may be a whole cluster's, and must not stop the jobs that know nothing of it. */
  @Test
  void aJobWithNoChannelRunsAndSaysWhyItIsUnwatched() throws Exception {
    try (Captured err = Captured.err()) {
      runOn(new StreamExecutionEnvironment(listening(Cluster.clientConfiguration())));
      assertThat(err.text())
          .contains("Erebus is off for this job: erebus.channel is required")
          .doesNotContain("Erebus is watching");
    }
  }

  @Test
  void oneThatFlinkDidNotMakeNamesTheLauncher() {
    try (Captured err = Captured.err()) {
      new Listener();
      assertThat(err.text()).contains("Erebus is off for this job", "dev.erebus.Launcher");
    }
  }
}
