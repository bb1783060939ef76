package dev.erebus.examples.sga;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SmartGridTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @TempDir Path folder;

  @Test
  void alertsOnAnActivePlugThatIsFarFromItsHouseholdsMean() throws Exception {
    Path input =
        Files.writeString(
            folder.resolve("plugs.txt"),
            """
            60 40.5 1 1 2 3
            60 999 0 1 2 3
            60 0.5 1 2 2 3
            60 21 1 3 2 3
            90 18 1 4 2 3
            """);
    Path output = folder.resolve("alerts");

    assertThat(run("--input", input.toString(), "--output", output.toString())).isZero();
    assertThat(output.resolve("part-0"))
        .hasContent(
            "{\"house\":3,\"household\":2,\"plug\":1,\"plugUsage\":41,\"householdUsage\":20.0,\"diff\":20.5}");

    assertThat(run("--input", input.toString(), "--output", output.toString())).isEqualTo(2);
    assertThat(err.toString(UTF_8)).contains("holds the results of an earlier run");
  }

  @Test
  void refusesARowThatOnlyTheRunningJobReachesAndDoesNotRestart() throws Exception {
    Path input =
        Files.writeString(folder.resolve("long.txt"), "60 1 0 1 2 3\n".repeat(100_001) + "oops\n");

    int status = run("--input", input.toString(), "-Dexecution.checkpointing.interval=1h");

    assertThat(status).isEqualTo(2);
    assertThat(err.toString(UTF_8)).hasLineCount(1).contains("long.txt line 100002");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          --paralelism 2 | Unknown options: '--paralelism', '2' (see --help)
          --parallelism 0 | --parallelism takes a whole number from 1 to 32768, not '0'
          --rate fast | option '--rate': 'fast' is not a double
          --rate 0 | --rate takes a number above 0
          --output= | --output is empty
          --minutes | Missing required parameter for option '--minutes' (N)
          --erebus.ask --rate 5 | a value is missing; write --erebus.ask VALUE
          --object-reuse=no | '--object-reuse' should be specified without 'no'
          -Dkey | should be in KEY=VALUE format but was key
          --input nowhere.csv | nowhere.csv does not exist
          --input a.csv --seed 2 | --seed is for generated input
          """)
  void refusesABadCommandLineInOneLine(String commandLine, String message) throws Exception {
    assertThat(run(commandLine.split(" "))).isEqualTo(2);
    assertThat(err.toString(UTF_8)).hasLineCount(1).contains(message);
  }

  @Test
  void passesSettingsToFlink() {
    StreamExecutionEnvironment env =
        new SmartGrid()
            .build("--parallelism=3", "--object-reuse", "--erebus.ask", "plug = 7", "-Dx.y=a=b");

    assertThat(env.getParallelism()).isEqualTo(3);
    assertThat(env.getConfig().isObjectReuseEnabled()).isTrue();
    assertThat(((Configuration) env.getConfiguration()).toMap())
        .containsEntry("erebus.ask", "plug = 7")
        .containsEntry("x.y", "a=b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"\"count\" = 1", "\"a\"", "-house < 0", "a = '\"'", "a = '${b}'", "@a", ""})
  void passesASettingsValueAsItWasTyped(String value) {
    StreamExecutionEnvironment env =
        new SmartGrid().build("--erebus.a", value, "--erebus.b=" + value, "-Dc=" + value);

    assertThat(((Configuration) env.getConfiguration()).toMap())
        .containsEntry("erebus.a", value)
        .containsEntry("erebus.b", value)
        .containsEntry("c", value);
  }

  @Test
  void forgetsAnEarlierCommandLine() {
    SmartGrid example = new SmartGrid();
    example.build("--parallelism=3", "--houses=1", "-Dx=y");
    StreamExecutionEnvironment env = example.build("-Dz=y");

    assertThat(env.getParallelism()).isEqualTo(1);
    assertThat(((Configuration) env.getConfiguration()).toMap()).doesNotContainKey("x");
  }

  @Test
  void helpListsItsOwnAndTheCommonOptions() throws Exception {
    assertThat(run("--help")).isZero();
    assertThat(out.toString(UTF_8)).contains("--houses=N", "--seed=N", "--rate=TUPLES_PER_SECOND");
  }

  private int run(String... commandLine) throws Exception {
    String[] withoutErebus =
        Stream.concat(Stream.of("-Derebus.enabled=false"), Stream.of(commandLine))
            .toArray(String[]::new);
    return new SmartGrid()
        .run(new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8), withoutErebus);
  }
}
