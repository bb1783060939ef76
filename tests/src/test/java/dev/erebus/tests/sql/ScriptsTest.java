package dev.erebus.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.erebus.Launcher;
import dev.erebus.examples.sql.RunScript;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Cluster;
import dev.erebus.tests.harness.Command;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Unedited scripts with Flink's own connectors, each in a JVM of its own. */
class ScriptsTest {
  private static final String SECRET = "hunter2-4711";
  private static final String TABLES =
      """
      CREATE TABLE orders (id INT, amount INT) WITH (
        'connector' = 'filesystem', 'path' = '${folder}/hunter2-4711.csv', 'format' = 'csv', 'csv.ignore-parse-errors' = '${lenient}');
      CREATE TABLE filed (id INT) WITH ('connector' = 'filesystem', 'path' = '${folder}/filed', 'format' = 'json');
      CREATE TABLE printed (n INT) WITH ('connector' = 'print');
      """;

  @TempDir Path folder;

  private Cli cli() {
    return new Cli(folder.resolve("channel"));
  }

  /** With the jar for lib/, and nothing else of Erebus's. */
  private Command.Result run(String script, String... arguments) throws IOException {
    Files.writeString(folder.resolve(SECRET + ".csv"), "1,10\n2,200\n3,300\n");
    Path file = Files.writeString(folder.resolve("job.sql"), TABLES + script);
    List<String> words =
        new ArrayList<>(
            List.of(
                file.toString(), "folder=" + folder, "lenient=false", "channel=" + cli().location));
    words.addAll(List.of(Cluster.onLoopback(arguments)));
    List<String> jars = List.of(System.getProperty("test.jar.lib"));
    ProcessBuilder java =
        Command.java(Command.JDK, List.of(), jars, RunScript.class.getName(), words);
    // It must also work where java.lang is closed, as from an IDE.
    java.command().removeIf(word -> word.startsWith("@"));
    return Command.run(java.directory(folder.toFile())).succeeded();
  }

  @Test
  void aSettingAloneAttachesAndAJobWithoutItIsLeftAlone() throws IOException {
    Command.Result result =
        run(
            """
            INSERT INTO printed SELECT id FROM orders WHERE amount = 10;
            SET 'erebus.channel' = '${channel}';
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO filed SELECT id FROM orders WHERE amount > 100;
              INSERT INTO printed SELECT id * 10 FROM orders WHERE amount > 250;
            END;
            """);

    assertThat(result.out()).contains("+I[1]", "+I[30]");
    assertThat(result.err()).containsOnlyOnce("Erebus is watching");
    assertThat(cli().countRuns()).isOne();
    assertThat(folder.resolve(".erebus")).doesNotExist();
    cli().ask("id > 0").hasVerdict("met").has("filed", "complete", 2).shows("/because", "null");
    cli().ask("id = 1").hasVerdict("missing").shows("/because/kind", "filtered");
    cli().ask("n = 20").hasVerdict("missing").shows("/because/kind", "filtered", "/of", "printed");
    try (Stream<Path> files = Files.walk(cli().channel)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
            .as("%s", file)
            .doesNotContain(SECRET);
      }
    }
  }

  @Test
  void whatIsNotWatchedIsNeverRuledOut() throws IOException {
    run(
        "INSERT INTO printed SELECT id FROM orders WHERE amount > 100;",
        "-Dexecution.runtime-mode=batch",
        "-Derebus.channel=" + cli().location,
        "lenient=true");

    Answer answer = cli().ask("n = 1").hasVerdict("missing").shows("/because/kind", "unwatched");
    assertThat(answer.json.required("unwatched").toString())
        .contains("batch SQL is not watched", "ignore-parse-errors");
    cli().ask("n = 2").hasVerdict("met");
  }

  @Test
  void aLineThatCannotBeReadIsNotBlamedOnTheOtherSideOfAJoin() throws IOException {
    Files.writeString(
        folder.resolve("sales.json"), "{\"sale\": 7, \"item\": 1}\n{\"sale\": 8, \"it\n");
    run(
        """
        CREATE TABLE sales (sale INT, item INT) WITH ('connector' = 'filesystem',
          'path' = '${folder}/sales.json', 'format' = 'json', 'json.ignore-parse-errors' = 'true');
        INSERT INTO printed SELECT sale FROM sales JOIN orders ON item = id WHERE amount < 300;
        """,
        "-Derebus.channel=" + cli().location);

    cli().ask("n = 7").hasVerdict("met");
    Answer answer = cli().ask("n = 8").hasVerdict("missing").shows("/because/kind", "unwatched");
    assertThat(SqlJob.cause(answer)).contains("sales", "ignore-parse-errors");
  }

  @Test
  void theLauncherWatchesTheExampleOnRealFlights() {
    Path data = Path.of(System.getProperty("test.shared"), "data", "nycflights13");
    assumeTrue(Files.exists(data), "needs " + data);
    String[] words =
        Cluster.onLoopback(
            RunScript.class.getName(),
            System.getProperty("test.sql.examples") + "/flights.sql",
            "flights=" + data.resolve("flights_sample_a.csv.gz"),
            "weather=" + data.resolve("weather.csv.gz"),
            "-Derebus.channel=" + cli().location);
    Command.run(
            Command.java(
                Command.JDK, List.of(), List.of(), Launcher.class.getName(), List.of(words)))
        .succeeded();

    Answer answer =
        cli()
            .ask("carrier = 'DL' AND flight = '1919' AND time_hour = '2013-01-01T11:00:00Z'")
            .hasVerdict("missing");
    assertThat(SqlJob.cause(answer))
        .startsWith("WHERE on flights dropped 1 row")
        .contains("TRY_CAST(dep_delay AS INTEGER) > 60");
  }
}
