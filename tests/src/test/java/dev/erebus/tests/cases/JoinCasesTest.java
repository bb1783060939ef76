package dev.erebus.tests.cases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.erebus.examples.cases.Order;
import dev.erebus.examples.flights.Flights;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JoinCasesTest {
  @TempDir Path folder;

  @Test
  void anUnmatchedTupleHasItsKeyAndNearestMiss() {
    try (Shown shown = Shown.ended(folder, "near-miss")) {

      shown
          .ask()
          .hasVerdict("missing")
          .has("Paid.left", "complete", 2)
          .showsAt(
              "Paid.left",
              "/samples/0/key",
              1,
              "/samples/0/nearest_miss/kind",
              "other_time",
              "/samples/0/nearest_miss/rowtime",
              Order.NOON + 65_000,
              "/samples/1/nearest_miss/kind",
              "dropped",
              "/samples/1/nearest_miss/at",
              "Priced");
      assertThat(shown.text())
          .contains("Paid.right had this key 1 min later", "Priced dropped a likely partner");
      assertThat(shown.job.cli.ask("id = 4").at("Paid.left").at("/samples/0").has("nearest_miss"))
          .isFalse();
    }
  }

  @Test
  void anIntervalJoinTranslatesTime() {
    try (Shown shown = Shown.ended(folder, "interval-join")) {

      shown
          .ask()
          .hasVerdict("missing")
          .has("Paid.left", "complete", 1)
          .has("Paid.right", "complete", 0)
          .showsAt(
              "Paid.left",
              "/from",
              Order.NOON - 45_000,
              "/to",
              Order.NOON + 60_000,
              "/samples/0/nearest_miss/kind",
              "other_time")
          .showsAt("Paid.right", "/from", Order.NOON);
    }
  }

  @Test
  void aFlatJoinThatGivesNothing() {
    try (Shown shown = Shown.ended(folder, "flat-join")) {

      shown
          .ask()
          .hasVerdict("missing")
          .showsAt("Paid.left", "/reasons/no_output", 1, "/count", 1)
          .showsAt("Paid.right", "/reasons/no_output", 1);
      shown
          .job
          .cli
          .ask("TRUE")
          .showsAt("Paid.left", "/reasons/unmatched", 5, "/reasons/no_output", 1)
          .has("Out", "complete", 1);
    }
  }

  @Test
  void aCoGroupThatGivesNothing() {
    try (Shown shown = Shown.ended(folder, "co-group")) {

      shown
          .ask()
          .hasVerdict("missing")
          .showsAt("Unpaid.left", "/reasons/no_output", 1)
          .showsAt("Unpaid.right", "/reasons/no_output", 1);
      assertThat(shown.ids(shown.job.cli.ask("TRUE"), "Unpaid.left")).containsExactly(3, 5);
    }
  }

  @Test
  void theFlightsWithNoWeatherAreFound() throws IOException {
    Path data = Path.of(System.getProperty("test.shared"), "data", "nycflights13");
    assumeTrue(Files.exists(data), "needs " + data);
    Set<String> reported =
        rows(data.resolve("weather.csv.gz"))
            .map(row -> row[0] + row[14])
            .collect(Collectors.toSet());
    List<String> expected =
        rows(data.resolve("flights_sample_a.csv.gz"))
            .filter(row -> !reported.contains(row[12] + row[18]))
            .map(row -> row[9] + row[10] + " " + row[18])
            .toList();
    try (Job job = new Job(folder, "parallelism.default=2")) {
      Flights.build(job.env, data);
      job.run();

      Answer answer =
          job.cli
              .ask("TRUE")
              .has("Join.left", "complete", 54)
              .showsAt("Join.left", "/reasons/unmatched", 54)
              .has("Out", "complete", 12_345 - 54);
      assertThat(job.cli.rows(answer.id()))
          .filteredOn(row -> row.get("at").asText().equals("Join.left"))
          .map(
              row ->
                  row.at("/tuple/carrier").asText()
                      + row.at("/tuple/flight")
                      + " "
                      + Instant.ofEpochMilli(row.get("rowtime").asLong()))
          .containsExactlyInAnyOrderElementsOf(expected);
      answer.showsAt("Join.left", "/samples/0/nearest_miss/kind", "other_time");
    }
  }

  private static Stream<String[]> rows(Path file) throws IOException {
    try (GZIPInputStream text = new GZIPInputStream(Files.newInputStream(file))) {
      return new String(text.readAllBytes(), UTF_8).lines().skip(1).map(line -> line.split(","));
    }
  }
}
