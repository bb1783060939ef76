package dev.erebus.tests.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.Erebus;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Cluster;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.lang.reflect.Field;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.PackagedProgram;
import org.apache.flink.client.program.PackagedProgramUtils;
import org.apache.flink.client.program.ProgramAbortException;
import org.apache.flink.client.program.StreamPlanEnvironment;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Erebus gets into a job beside other plugins, and when a platform compiles the job itself. */
class AttachingTest {
  @TempDir Path folder;

  private Cli cli() {
    return new Cli(folder.resolve("channel"));
  }

  /** A job that attaches. Its argument is how many pairs of a filter and a map it has. */
  public static final class Packaged {
    private Packaged() {}

    public static void main(String[] args) throws Exception {
      StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
      Erebus.attach(env);
      DataStream<Event> events = env.fromSequence(0, 3).map(at -> new Event(at.intValue(), "a", 1));
      for (int pair = 0; pair < Integer.parseInt(args[0]); pair++) {
        events =
            events
                .filter(event -> event.id != 2)
                .name("F")
                .map(event -> new Event(event.id, event.key, event.amount + 1));
      }
      events.sinkTo(new DiscardingSink<>()).name("K");
      env.execute("packaged");
    }
  }

  private static JobGraph compile(int pairs, Map<String, String> settings) throws Exception {
    try (PackagedProgram program =
        PackagedProgram.newBuilder()
            .setEntryPointClassName(Packaged.class.getName())
            .setArguments("" + pairs)
            .build()) {
      return PackagedProgramUtils.createJobGraph(program, Configuration.fromMap(settings), 1, true);
    }
  }

  @Test
  void aPackagedProgramIsWatched() throws Exception {
    JobGraph graph = compile(1, Map.of("erebus.channel", cli().location));

    URI address = URI.create("http://" + Cluster.address());
    Configuration remote =
        Configuration.fromMap(
            Map.of("rest.address", address.getHost(), "rest.port", "" + address.getPort()));
    try (RestClusterClient<String> client = new RestClusterClient<>(remote, "shared")) {
      JobID id = client.submitJob(graph).get(2, TimeUnit.MINUTES);
      client
          .requestJobResult(id)
          .get(2, TimeUnit.MINUTES)
          .toJobExecutionResult(getClass().getClassLoader());
    }

    assertThat(cli().newestJob().required("job").asText()).isEqualTo("packaged");
    cli().ask("id = 2").hasVerdict("missing").has("F", "complete", 1);
  }

  /** Flink's web UI compiles a job in this way only to show its plan. */
  @Test
  void aPackagedProgramWithNoChannelCompilesAndSaysThatErebusIsOff() throws Exception {
    try (Captured err = Captured.err()) {
      assertThat(compile(1, Map.of()).getName()).isEqualTo("packaged");
      assertThat(err.text()).contains("Erebus is off for this job", "erebus.channel is required");
    }
  }

  @Test
  void aDryRunOfAPackagedProgramGivesNoJobGraph() {
    Path file = folder.resolve("graph.json");

    assertThatThrownBy(() -> compile(1, Map.of("erebus.dry-run", file.toString())))
        .hasMessageContaining("erebus.dry-run is set");
    assertThat(file).content().contains("\"F\"");
  }

  @Test
  void theJobGraphOfThreeHundredOperatorsIsAtMostTwiceItsSize() throws Exception {
    int without = sizeOf(compile(150, Map.of("erebus.enabled", "false")));
    int with = sizeOf(compile(150, Map.of("erebus.channel", cli().location)));

    assertThat(with).isGreaterThan(without).isLessThanOrEqualTo(2 * without);
  }

  /** Flink says little about a class that Kryo writes, while Erebus knows each of its fields. */
  @Test
  void soIsThatOfAJobWithWideTuplesThatKryoWrites() throws Exception {
    int without = sizeOfWideJob(false);

    assertThat(sizeOfWideJob(true)).isGreaterThan(without).isLessThanOrEqualTo(2 * without);
  }

  private int sizeOfWideJob(boolean isEnabled) throws Exception {
    Map<String, String> settings =
        Map.of("erebus.channel", cli().location, "erebus.enabled", "" + isEnabled);
    StreamPlanEnvironment env =
        new StreamPlanEnvironment(Configuration.fromMap(settings), getClass().getClassLoader(), 1);
    Erebus.attach(env);
    DataStream<Wide> tuples = env.fromSequence(0, 0).map(Wide::new);
    for (int pair = 0; pair < 150; pair++) {
      tuples = tuples.filter(tuple -> tuple.a != null).map(tuple -> tuple);
    }
    tuples.sinkTo(new DiscardingSink<>());
    assertThatThrownBy(env::execute).isInstanceOf(ProgramAbortException.class);
    return sizeOf(((StreamGraph) env.getPipeline()).getJobGraph());
  }

  /** It has 144 numbers. */
  static final class Wide {
    Dozen a, b, c, d, e, f, g, h, i, j, k, l;

    Wide(long unused) {}
  }

  static final class Dozen {
    long january, february, march, april, may, june;
    long july, august, september, october, november, december;
  }

  private static int sizeOf(JobGraph graph) throws Exception {
    return InstantiationUtil.serializeObject(graph).length;
  }

  @Test
  void aJobGraphThatIsMadeByHandIsSaidToBeUnwatched() {
    try (Job job = new Job(folder);
        Captured err = Captured.err()) {
      job.filter(new Events().end());

      job.env.getStreamGraph().getJobGraph();

      assertThat(err.text()).contains("Erebus is off for this job: its job graph was made with");
    }
  }

  /** OpenLineage's listener does this to keep the transformations for itself. */
  @ParameterizedTest(name = "before Erebus attaches: {0}")
  @ValueSource(booleans = {true, false})
  void anotherPluginMayReplaceTheListOfTransformations(boolean isFirst) throws Exception {
    Configuration configuration = Configuration.fromMap(Cluster.ON_LOOPBACK);
    configuration.setString("erebus.channel", cli().location);
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.createLocalEnvironment(1, configuration);
    Field list = StreamExecutionEnvironment.class.getDeclaredField("transformations");
    list.setAccessible(true);
    if (!isFirst) {
      Erebus.attach(env);
    }
    list.set(env, new PluginsList((ArrayList<?>) list.get(env)));
    Erebus.attach(env);

    Event.keepPositive(env.fromData(new Event(1, "a", 0))).sinkTo(new DiscardingSink<>());
    env.execute();

    assertThat(list.get(env)).isInstanceOf(PluginsList.class);
    cli().ask("id = 1").has("F", "complete", 1).showsAt("F", "/samples/0/tuple/key", "a");
  }

  private static final class PluginsList extends ArrayList<Object> {
    private static final long serialVersionUID = 1L;

    PluginsList(Collection<?> original) {
      super(original);
    }
  }

  /** Those are on the environment's list only while the sink is translated. */
  @Test
  void operatorsThatASinkAddsHaveTheirTypes() {
    try (Job job = new Job(folder)) {
      job.source(new Events().kept(1).dropped(2).end()).sinkTo(new PreparingSink()).name("K");
      job.run();

      cli().ask("id = 10").hasVerdict("met");
    }
  }

  private static final class PreparingSink extends DiscardingSink<Event>
      implements SupportsPreWriteTopology<Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public DataStream<Event> addPreWriteTopology(DataStream<Event> events) {
      return events.map(event -> new Event(event.id * 10, event.key, event.amount));
    }
  }
}
