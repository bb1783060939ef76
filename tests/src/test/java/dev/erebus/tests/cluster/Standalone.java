package dev.erebus.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cluster;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A JobManager and two TaskManagers of Flink's own distribution, each a process, with two slots
 * apiece. Their logs stay in the test task's scratch folder until its next run.
 */
final class Standalone implements AutoCloseable {
  static final String LOOPBACK = "127.0.0.1";
  static final Path PLUGIN = Path.of(System.getProperty("test.jar.plugin"));
  static final Path JOBS = Path.of(System.getProperty("test.jar.jobs"));
  static final Path JOBS_WITH_PLUGIN = Path.of(System.getProperty("test.jar.shaded"));

  private static final String SESSION =
      "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint";
  private static final String APPLICATION =
      "org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint";
  private static final String TASK_MANAGER =
      "org.apache.flink.runtime.taskexecutor.TaskManagerRunner";
  private static final String CLIENT = "org.apache.flink.client.cli.CliFrontend";
  private static final String SQL_CLIENT = "org.apache.flink.table.client.SqlClient";
  private static final String SQL_GATEWAY = "org.apache.flink.table.gateway.SqlGateway";
  private static final List<String> CONFIGURED = List.of("--configDir", "conf");

  final Rest rest = new Rest(Ports.free());
  private final Path home;
  private final Map<String, String> settings = new HashMap<>();
  private final Map<Path, String> uploaded = new HashMap<>();
  private final List<Daemon> started = new ArrayList<>();
  private final List<Daemon> taskManagers = new ArrayList<>();
  private Daemon jobManager;
  private Runnable startJobManager;
  private ZooKeeper zooKeeper;

  Standalone(String name) throws IOException {
    home = Files.createTempDirectory(name + "-");
    Path lib = Files.createDirectory(home.resolve("lib"));
    try (Stream<Path> jars = Files.list(distribution().resolve("lib"))) {
      for (Path jar : jars.toList()) {
        Files.createSymbolicLink(lib.resolve(jar.getFileName()), jar);
      }
    }
    Files.createDirectory(home.resolve("conf"));
    Files.writeString(home.resolve("conf/log4j.properties"), resource("log4j.properties"));
    settings.put("rest.port", "" + rest.port());
    settings.put("rest.bind-port", "" + rest.port());
    settings.put("jobmanager.rpc.port", "" + Ports.free());
  }

  /** Copies a jar to lib or usrlib. */
  Standalone with(Path jar, String folder) throws IOException {
    Files.copy(jar, Files.createDirectories(home.resolve(folder)).resolve(jar.getFileName()));
    return this;
  }

  Standalone with(Map<String, String> more) {
    settings.putAll(more);
    return this;
  }

  Standalone withHighAvailability() {
    zooKeeper = new ZooKeeper(home.resolve("zookeeper"));
    return with(zooKeeper.settings());
  }

  void startSession() {
    start(SESSION, List.of());
  }

  /** {@code program} is the entry class and its arguments. */
  FlinkJob startApplication(List<String> program) {
    start(APPLICATION, concat(List.of("--job-classname"), program));
    JsonNode jobs = await("the job is known", "/jobs", reply -> reply.path("jobs").size() == 1);
    return new FlinkJob(rest, jobs.at("/jobs/0/id").asText());
  }

  private void start(String entryPoint, List<String> arguments) {
    Stream<String> common = resource("config.yaml").lines().filter(line -> line.matches("\\w.*"));
    Stream<String> own = settings.entrySet().stream().map(e -> e.getKey() + ": " + e.getValue());
    Cluster.configuration(home.resolve("conf"), Stream.concat(common, own).toArray(String[]::new));
    startJobManager =
        () -> jobManager = launch("jobmanager", entryPoint, concat(CONFIGURED, arguments));
    startJobManager.run();
    startTaskManager();
    startTaskManager();
    awaitTaskManagers();
  }

  /** Has the JobManager run the program, as the web interface does. */
  FlinkJob submit(Path jar, List<String> program, Map<String, String> configuration) {
    Map<String, Object> request =
        Map.of(
            "entryClass", program.get(0),
            "programArgsList", program.subList(1, program.size()),
            "flinkConfiguration", configuration);
    String path = "/jars/" + uploaded.computeIfAbsent(jar, rest::upload) + "/run";
    return new FlinkJob(rest, rest.send("POST", path, request).required("jobid").asText());
  }

  /** Has a client process run the program, as {@code flink run} does. */
  FlinkJob run(Path jar, List<String> program, Map<String, String> configuration) {
    List<String> words = new ArrayList<>(List.of("run", "--detached"));
    configuration.forEach((key, value) -> words.add("-D" + key + "=" + value));
    words.addAll(List.of("--class", program.get(0), jar.toString()));
    Daemon client = launch("client", CLIENT, concat(words, program.subList(1, program.size())));
    assertThat(client.awaitExit()).as(client::lastWords).isZero();
    return new FlinkJob(rest, client.log().replaceFirst("(?s).*with JobID (\\w+).*", "$1"));
  }

  /** Has Flink's SQL client, whose jars are in lib, run a file. */
  void runScript(Path file) throws IOException {
    makeRoomForGateway();
    Daemon client =
        launch("sql-client", SQL_CLIENT, List.of("embedded", "--file", file.toString()));
    assertThat(client.awaitExit()).as(client::lastWords).isZero();
    assertThat(client.log()).doesNotContain("[ERROR]");
  }

  /** Starts Flink's SQL gateway, whose jars are in lib. */
  Rest startGateway() throws IOException {
    makeRoomForGateway();
    Rest gateway = new Rest(Ports.free());
    Stream<String> options =
        Stream.of("address=" + LOOPBACK, "bind-address=" + LOOPBACK, "port=" + gateway.port());
    Daemon daemon =
        launch(
            "sql-gateway",
            SQL_GATEWAY,
            options.map(it -> "-Dsql-gateway.endpoint.rest." + it).toList());
    Patiently.await(
        "the gateway listens",
        () -> {
          assertThat(daemon.isAlive()).as(daemon::lastWords).isTrue();
          return gateway.get("/v1/info");
        },
        reply -> reply.has("version"));
    return gateway;
  }

  /** A gateway, and so a SQL client, would try to bind the JobManager's port. */
  private void makeRoomForGateway() throws IOException {
    Path configuration = home.resolve("conf/config.yaml");
    Files.writeString(
        configuration, Files.readString(configuration).replaceAll("rest.bind-port: .*", ""));
  }

  Daemon jobManager() {
    return jobManager;
  }

  List<Daemon> taskManagers() {
    return List.copyOf(taskManagers);
  }

  void killTaskManager() {
    taskManagers.remove(0).kill();
  }

  void startTaskManager() {
    taskManagers.add(launch("taskmanager", TASK_MANAGER, CONFIGURED));
  }

  void killAndReplaceJobManager() {
    jobManager.kill();
    uploaded.clear();
    startJobManager.run();
    awaitTaskManagers();
  }

  private void awaitTaskManagers() {
    await("all have joined", "/overview", reply -> reply.path("taskmanagers").asInt() == 2);
  }

  private JsonNode await(String what, String path, Predicate<JsonNode> isAccepted) {
    return Patiently.await(
        what,
        () -> {
          for (Daemon daemon : concat(List.of(jobManager), taskManagers)) {
            assertThat(daemon.isAlive()).as(daemon::lastWords).isTrue();
          }
          return rest.get(path);
        },
        isAccepted);
  }

  private Daemon launch(String role, String main, List<String> arguments) {
    Daemon daemon = new Daemon(home, role + "-" + started.size(), main, arguments);
    started.add(daemon);
    return daemon;
  }

  /** Fails if Erebus has complained in any process. */
  @Override
  public void close() {
    started.forEach(Daemon::kill);
    if (zooKeeper != null) {
      zooKeeper.close();
    }
    Stream<String> lines = started.stream().flatMap(daemon -> daemon.log().lines());
    assertThat(lines.filter(line -> line.matches("\\S+ ERROR dev\\.erebus.*")))
        .as("the logs in %s", home)
        .isEmpty();
  }

  private static Path distribution() {
    List<String> fetch =
        List.of(System.getProperty("test.fetch.flink"), System.getProperty("test.flink"));
    try (Command command = new Command(fetch)) {
      Patiently.await("Flink is fetched", command::isAlive, isAlive -> !isAlive);
      return Path.of(command.await().succeeded().out().strip());
    }
  }

  private static String resource(String name) {
    return Await.unchecked(
        () -> Files.readString(Path.of(Standalone.class.getResource(name).toURI())));
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
