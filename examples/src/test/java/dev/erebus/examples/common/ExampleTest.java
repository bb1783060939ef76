package dev.erebus.examples.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.examples.sga.SmartGrid;
import dev.erebus.examples.syn.Synthetic;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExampleTest {
  @TempDir Path folder;

  @Test
  void stretchesThePredicatesRangeOverAChosenLength() {
    assertThat(asked("--predicate=P1")).contains("22:00").endsWith("plugUsage < 30");
    assertThat(asked("--predicate=P1", "--tuples=9000000000"))
        .isEqualTo("rowtime >= 0 AND diff > 4 AND plugUsage < 30");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--predicate P3 | --predicate takes F, P1, P2 or T",
        "--predicate T --erebus.ask TRUE | give only one",
        "--tuples -1 | --tuples takes a whole number from 0",
        "--tuples 5 --input a.csv | --tuples is for generated input",
        "--tuples 5 --minutes 5 | both set the length",
        "--latency out.json | --latency needs --rate"
      })
  void refusesABadCommandLine(String commandLine, String message) {
    assertThatThrownBy(() -> new SmartGrid().build(commandLine.split(" ")))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void passesExactlyTheChosenTuplesThroughTheLatencyProbe() throws Exception {
    Path report = folder.resolve("latency.json");
    String[] commandLine = {
      "--tuples=777",
      "--pruned=0",
      "--rate=1e5",
      "--latency=" + report,
      "--output=" + folder,
      "-Derebus.enabled=false"
    };

    assertThat(new Synthetic().run(System.out, System.err, commandLine)).isZero();
    assertThat(Files.readAllLines(folder.resolve("part-0"))).hasSize(777);
    assertThat(Files.readString(report)).containsPattern("\"results\": [1-9].*\"p99_ms\": \\d");
  }

  private static String asked(String... commandLine) {
    return ((Configuration) new SmartGrid().build(commandLine).getConfiguration())
        .toMap()
        .get("erebus.ask");
  }
}
