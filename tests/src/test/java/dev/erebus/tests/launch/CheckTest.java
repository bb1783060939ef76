package dev.erebus.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.Erebus;
import dev.erebus.Launcher;
import dev.erebus.examples.car.Annotations;
import dev.erebus.examples.common.Example;
import dev.erebus.examples.lr.LinearRoad;
import dev.erebus.examples.mov.Movies;
import dev.erebus.examples.sga.SmartGrid;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Cluster;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** erebus check on the graphs of real jobs, from a dry run and from a channel. */
class CheckTest {
  private static final OutputTag<Long> TENS = new OutputTag<>("tens", Types.LONG);

  @TempDir Path folder;

  private String graph() {
    return folder.resolve("graph.json").toString();
  }

  private Command.Result checkGraph() {
    return new Cli(folder.resolve("channel")).run("json", "check", "--graph", graph());
  }

  private static List<String> findings(Command.Result check) {
    List<String> found = new ArrayList<>();
    for (JsonNode finding : check.json().required("findings")) {
      found.add(finding.required("code").asText() + " " + finding.required("at").asText());
    }
    return found;
  }

  @Test
  void aDryRunFindsFaultsAndSubmitsNothing() throws Exception {
    try (Job job = new Job(folder, "erebus.dry-run=" + graph())) {
      DataStream<Long> numbers = job.env.fromSequence(1, 10).name("S");
      numbers.map(n -> n + 1).name("Unread");
      job.sink(numbers.filter(n -> n > 7).name("Large").filter(n -> n < 3).name("Small"));
      DataStream<Long> stamped =
          numbers.assignTimestampsAndWatermarks(
              WatermarkStrategy.<Long>noWatermarks().withTimestampAssigner((n, before) -> n));
      job.sink(
          stamped
              .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
              .reduce(Long::sum)
              .name("Sums"),
          "K2");

      job.env.execute("faulty");

      assertThat(checkGraph().exit()).isEqualTo(1);
      assertThat(findings(checkGraph()))
          .containsExactly(
              "dead-branch Unread", "contradictory-filters Small", "no-watermarks Sums");
      assertThat(job.cli.channel).doesNotExist();
    }
  }

  @Test
  void aStreamThatGoesIdleNeedsNoWatermarks() throws Exception {
    try (Job job = new Job(folder, "erebus.dry-run=" + graph())) {
      DataStream<Long> numbers = job.env.fromSequence(1, 10);
      DataStream<Long> rules =
          numbers.assignTimestampsAndWatermarks(
              WatermarkStrategy.<Long>noWatermarks()
                  .withIdleness(Duration.ofSeconds(1))
                  .withTimestampAssigner((n, before) -> n));
      job.sink(
          numbers
              .assignTimestampsAndWatermarks(WatermarkStrategy.forMonotonousTimestamps())
              .union(rules)
              .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
              .reduce(Long::sum)
              .name("Sums"));

      job.env.execute("idle");

      assertThat(findings(checkGraph())).containsExactly("late-data-dropped Sums");
    }
  }

  @Test
  void theFourQueriesPass() throws Exception {
    for (Example<?> query :
        List.of(new SmartGrid(), new LinearRoad(), new Movies(), new Annotations())) {
      StreamExecutionEnvironment env = query.build("-Derebus.dry-run=" + graph());
      Erebus.attach(env);
      env.execute();

      assertThat(findings(checkGraph().succeeded())).contains("late-data-dropped AG1");
    }
  }

  /** After running, the job would exit with 7. */
  @Test
  void flinkRunEndsTheJobWhereItWouldSubmit() throws Exception {
    List<String> arguments =
        List.of(
            "run",
            "-m",
            Cluster.address(),
            "-Derebus.dry-run=" + graph(),
            "-c",
            Launcher.class.getName(),
            Path.of(Launcher.class.getProtectionDomain().getCodeSource().getLocation().toURI())
                .toString(),
            UneditedJob.class.getName(),
            "exit");
    ProcessBuilder client =
        Command.java(
            Command.JDK,
            List.of(),
            List.of(),
            "org.apache.flink.client.cli.CliFrontend",
            arguments);
    client.environment().put("FLINK_CONF_DIR", Cluster.configuration(folder).toString());

    assertThat(Command.run(client).succeeded().err()).contains("submitted nothing");
    assertThat(findings(checkGraph().succeeded())).isEmpty();
  }

  @Test
  void aRunHasCoverage() {
    try (Job job = new Job(folder, "parallelism.default=2")) {
      DataStream<Long> numbers = job.env.fromSequence(1, 10).name("S");
      DataStream<Long> even = numbers.filter(n -> n % 2 == 0).name("Even");
      DataStream<Long> huge = even.filter(n -> n > 100).name("Huge").map(n -> n).name("Copy");
      DataStream<Long> tens = even.process(new Aside()).name("Aside").getSideOutput(TENS);
      job.sink(huge.union(tens.filter(n -> n > 0).name("Positive")));
      job.run();

      Command.Result check = job.cli.run("json", "check", "--fail-on", "warning");

      assertThat(check.exit()).isEqualTo(1);
      assertThat(findings(check))
          .containsExactly(
              "filter-passed-nothing Huge",
              "unreached-operator Copy",
              "unreached-path K",
              "filter-passed-everything Positive");
      assertThat(check.json().requiredAt("/coverage/paths").asInt()).isEqualTo(2);
      assertThat(check.json().requiredAt("/coverage/unreached_paths/listed").findValuesAsText("at"))
          .containsExactly("S", "Even", "Huge", "Copy", "K");
      assertThat(job.cli.run("text", "ask", "value = -2").out())
          .contains("Because  the job cannot emit such a result", "keeps value > 0");
      assertThat(job.cli.run("json", "ask", "value = 8").json().required("never").isNull())
          .isTrue();
    }
  }

  private static final class Aside extends ProcessFunction<Long, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Long number, Context context, Collector<Long> out) {
      if (number % 10 == 0) {
        context.output(TENS, number);
      }
    }
  }
}
