package dev.erebus.tests.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.Launcher;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Cluster;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Ports;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher attaches however a job is started, and leaves the rest alone. */
class LauncherTest {
  private static final String JOB = UneditedJob.class.getName();
  private static final String LAUNCHER = Launcher.class.getName();

  @TempDir Path folder;

  private Cli cli() {
    return new Cli(folder.resolve("channel"));
  }

  private void assertAttached() {
    Await.until(
        "the job has ended",
        () -> cli().countRuns() > 0 && cli().newestJob().get("state").asText().equals("finished"));
    cli()
        .ask("value = 30")
        .hasVerdict("missing")
        .has("Even", "complete", 1)
        .showsAt("Even", "/samples/0/tuple/value", 3);
  }

  private static Command.Result plainJava(String... arguments) {
    return Command.run(
        Command.java(Command.JDK, List.of(), List.of(), LAUNCHER, List.of(arguments)));
  }

  @Test
  void plainJavaKeepsArgumentsAndExitCode() {
    Command.Result result =
        plainJava(
            Cluster.onLoopback(
                JOB, "exit", "two words", "", "--x", "-Derebus.channel=" + cli().channel));

    assertThat(result.exit()).as(result.err()).isEqualTo(7);
    assertThat(result.out()).startsWith("arguments [exit, two words, , --x, ");
    assertAttached();
  }

  @Test
  void anExceptionIsTheJobsOwn() {
    Command.Result result = plainJava(JOB, "throw");

    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.err())
        .startsWith("Exception in thread \"main\" java.io.IOException: its own")
        .doesNotContain("Caused by");
  }

  @Test
  void whatCannotBeLaunchedIsNamed() {
    assertThatThrownBy(() -> Launcher.main(new String[0]))
        .hasMessageContaining("name the job's main class first");
    assertThatThrownBy(() -> Launcher.main(new String[] {"Job"}))
        .hasMessageContaining("has no class Job");
    assertThatThrownBy(() -> Launcher.main(new String[] {"java.lang.String"}))
        .hasMessageContaining("no public static main");
  }

  @Test
  void environmentsThatTheJobCreatesAreWatched() {
    Command.Result result =
        plainJava(OwnEnvironmentsJob.class.getName(), cli().location, Cluster.address());

    assertThat(result.succeeded().err()).doesNotContain("Erebus is off");
    for (String job : List.of("local", "web", "remote", "constructed")) {
      cli().ask("value = 3", "--job", job).hasVerdict("missing").has("Even", "complete", 1);
    }
  }

  @Test
  void aLocalEnvironmentThatFlinkRefusesIsExplained() throws Exception {
    assertThat(flinkRun(OwnEnvironmentsJob.class.getName()).err())
        .contains("a job that creates a local environment can be launched only by java");
  }

  /** It must come before the job runs, since that may never end. */
  @Test
  void aV2JobIsSaidToBeUnwatched() throws Exception {
    String job = V2Job.class.getName();
    for (Command.Result result : List.of(plainJava(job), flinkRun(job))) {
      assertThat(result.succeeded().err())
          .containsSubsequence(
              "Erebus is off for this job: it uses the DataStream V2 API", "it has its environment")
          .doesNotContain("saw no StreamExecutionEnvironment");
    }
  }

  @Test
  void aMainMethodWithNoEnvironmentIsSaidToBeUnwatched() {
    assertThat(plainJava(JOB, "return").succeeded().err())
        .contains("Erebus is off for this job", "saw no StreamExecutionEnvironment");
  }

  @Test
  void flinkRun() throws Exception {
    assertThat(flinkRun(JOB).succeeded().out()).contains("arguments [run]");
    assertAttached();
  }

  private Command.Result flinkRun(String job) throws Exception {
    ProcessBuilder client =
        Command.java(
            Command.JDK,
            List.of(),
            List.of(),
            "org.apache.flink.client.cli.CliFrontend",
            List.of(
                "run",
                "-m",
                Cluster.address(),
                "-Derebus.channel=" + cli().channel,
                "-c",
                LAUNCHER,
                jobJar().toString(),
                job,
                "run"));
    client.environment().put("FLINK_CONF_DIR", Cluster.configuration(folder).toString());
    return Command.run(client);
  }

  @Test
  void restSubmission() throws Exception {
    String head =
        "--cut\r\n"
            + "Content-Disposition: form-data; name=\"jarfile\"; filename=\"job.jar\"\r\n"
            + "Content-Type: application/x-java-archive\r\n\r\n";
    List<byte[]> form =
        List.of(
            head.getBytes(UTF_8), Files.readAllBytes(jobJar()), "\r\n--cut--\r\n".getBytes(UTF_8));
    Path uploaded =
        Path.of(
            post("upload", "multipart/form-data; boundary=cut", form)
                .required("filename")
                .asText());
    String request =
        "{\"entryClass\": \"%s\", \"programArgsList\": [\"%s\", \"rest\"], \"flinkConfiguration\": {\"erebus.channel\": \"%s\"}}"
            .formatted(LAUNCHER, JOB, cli().channel);

    post(uploaded.getFileName() + "/run", "application/json", List.of(request.getBytes(UTF_8)));

    assertAttached();
  }

  @Test
  @SuppressWarnings("try") // The TaskManager only has to be running.
  void applicationMode() throws Exception {
    int port = Ports.free();
    String configuration =
        Cluster.configuration(
                folder,
                "jobmanager.rpc.port: " + port,
                "erebus.channel: " + cli().channel,
                "taskmanager.cpu.cores: 1",
                "taskmanager.memory.task.heap.size: 128m",
                "taskmanager.memory.managed.size: 8m",
                "taskmanager.memory.network.min: 8m",
                "taskmanager.memory.network.max: 8m",
                "taskmanager.memory.task.off-heap.size: 0m",
                "taskmanager.memory.framework.heap.size: 128m",
                "taskmanager.memory.framework.off-heap.size: 128m",
                "taskmanager.memory.jvm-metaspace.size: 256m",
                "taskmanager.memory.jvm-overhead.min: 192m",
                "taskmanager.memory.jvm-overhead.max: 192m",
                "cluster.registration.error-delay: 200ms")
            .toString();
    List<String> application =
        List.of("--configDir", configuration, "--job-classname", LAUNCHER, JOB, "application");

    try (Command jobManager =
            new Command(
                Command.java(
                    Command.JDK,
                    List.of(),
                    List.of(),
                    "org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint",
                    application));
        Command taskManager =
            new Command(
                Command.java(
                    Command.JDK,
                    List.of(),
                    List.of(),
                    "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
                    List.of("--configDir", configuration)))) {
      assertThat(jobManager.await().succeeded().out()).contains("arguments [application]");
    }
    assertAttached();
  }

  private static JsonNode post(String path, String type, List<byte[]> body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + Cluster.address() + "/jars/" + path))
            .header("Content-Type", type)
            .POST(HttpRequest.BodyPublishers.ofByteArrays(body))
            .build();
    HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Command.parse(response.body());
  }

  /** The plugin with the job in it, as a user would shade them. */
  private Path jobJar() throws Exception {
    Path jar =
        Files.copy(
            Path.of(Launcher.class.getProtectionDomain().getCodeSource().getLocation().toURI()),
            folder.resolve("job.jar"));
    String entry = JOB.replace('.', '/') + ".class";
    try (java.nio.file.FileSystem zip = FileSystems.newFileSystem(jar);
        InputStream job = UneditedJob.class.getClassLoader().getResourceAsStream(entry)) {
      Files.createDirectories(zip.getPath(entry).getParent());
      Files.copy(job, zip.getPath(entry));
    }
    return jar;
  }
}
