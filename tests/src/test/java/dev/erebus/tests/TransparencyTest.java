package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.erebus.Erebus;
import dev.erebus.examples.common.Example;
import dev.erebus.examples.mov.Movies;
import dev.erebus.examples.sga.SmartGrid;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Cluster;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Erebus leaves a job's output, ids, chaining and savepoints as they are. */
class TransparencyTest {
  @TempDir Path folder;

  private record Outcome(List<String> output, List<String> vertices) {}

  @Test
  void smartGridIsUnchangedAndItsBrokenPlugIsExplained() throws Exception {
    assertUnchanged(new SmartGrid(), "--houses=2");

    new Cli(folder.resolve("channel"))
        .ask(
            "house = 14 AND plug = 7 AND plugUsage < 30 AND diff > 4",
            "--from=2013-08-31 22:00",
            "--to=2013-09-01 00:20")
        .hasVerdict("missing")
        .has("F3", "complete", 140)
        .has("F4", "complete", 0);
  }

  @Test
  void moviesIsUnchanged() throws Exception {
    Path data = Path.of(System.getProperty("test.shared"), "data", "movielens");
    assumeTrue(Files.exists(data), "needs " + data);

    assertUnchanged(new Movies(), "--input=" + data);
  }

  /** No operator has a uid, so the restore depends on generated ids too. */
  @ParameterizedTest(name = "taken with Erebus: {0}")
  @ValueSource(booleans = {true, false})
  void aSavepointRestoresEitherWay(boolean isTakenWithErebus) {
    Events events = new Events();
    String savepoint;
    try (Job job = new Job(folder, "erebus.enabled=" + isTakenWithErebus)) {
      Queue<String> pairs = join(job, events);
      events.add("a", -1, 10, 110).add("a", 1, 20).watermark(99);
      job.submit();
      Await.until("the first window fires", () -> pairs.contains("(10,20)"));
      savepoint = job.stopWithSavepoint();
      assertThat(job.cli.countRuns()).isEqualTo(isTakenWithErebus ? 1 : 0);
    }

    try (Job job = new Job(folder, "erebus.enabled=" + !isTakenWithErebus, savepoint)) {
      Queue<String> pairs = join(job, events);
      events.add("a", 1, 120).end();
      job.run();

      assertThat(pairs).containsExactly("(110,120)");
      assertThat(job.cli.countRuns()).isEqualTo(1);
    }
  }

  private static Queue<String> join(Job job, Events events) {
    return job.sink(
        Joins.byKey(job.source(events), TumblingEventTimeWindows.of(Duration.ofMillis(100)), 0));
  }

  private void assertUnchanged(Example<?> example, String input) throws Exception {
    Cli cli = new Cli(folder.resolve("channel"));
    Outcome without = run(example, input, cli, false);
    assertThat(cli.countRuns()).isZero();
    Outcome with = run(example, input, cli, true);

    cli.ask("TRUE").hasVerdict("met").has("K", "complete", without.output.size());
    assertThat(with.output).isEqualTo(without.output);
    assertThat(with.vertices).isEqualTo(without.vertices);
  }

  private Outcome run(Example<?> example, String input, Cli cli, boolean isEnabled)
      throws Exception {
    Path output = folder.resolve("output-" + isEnabled);
    StreamExecutionEnvironment env =
        example.build(
            Cluster.onLoopback(
                input,
                "--parallelism=2",
                "--output=" + output,
                "--erebus.channel=" + cli.channel,
                "--erebus.enabled=" + isEnabled));
    Erebus.attach(env);
    StreamGraph graph = env.getStreamGraph();
    env.execute(graph);

    // The ids below must come from the graph as it ran, with the probes in it.
    boolean hasProbes =
        graph.getStreamNodes().stream()
            .anyMatch(node -> Proxy.isProxyClass(node.getOperatorFactory().getClass()));
    assertThat(hasProbes).isEqualTo(isEnabled);
    List<String> vertices = new ArrayList<>();
    for (JobVertex vertex : graph.getJobGraph().getVerticesSortedTopologicallyFromSources()) {
      List<?> chain =
          vertex.getOperatorIDs().stream().map(ids -> ids.getGeneratedOperatorID()).toList();
      vertices.add(vertex.getID() + " " + vertex.getName() + " " + chain);
    }
    return new Outcome(Folders.sortedLines(output), vertices);
  }
}
