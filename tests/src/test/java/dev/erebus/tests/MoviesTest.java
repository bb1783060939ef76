package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.Launcher;
import dev.erebus.examples.mov.MovieLensRatings;
import dev.erebus.examples.mov.Movies;
import dev.erebus.examples.mov.Rating;
import dev.erebus.examples.source.Cursor;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Cluster;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MOV's explanations against those that a batch program computes with no engine. */
class MoviesTest {
  private static final Path SHARED = Path.of(System.getProperty("test.shared"));
  private static final Path ORACLE = SHARED.resolve("conformance/movies.py");
  private static final long DAY = Duration.ofDays(1).toMillis();

  /** Within the ranges of all three predicates, so each has a past and a future. */
  private static final long HALFWAY = Instant.parse("2000-01-01T00:00:00Z").toEpochMilli() - 1;

  private static final Map<String, String> PREDICATES =
      Map.of(
          "P1",
          "rowtime >= '1996-01-09' AND rowtime < '2002-01-07'"
              + " AND year > 1900 AND year < 1990 AND rating > 1.5",
          "P2",
          "rowtime >= '1995-01-09' AND rowtime < '2012-01-05'"
              + " AND nRatings * rating > 33 AND nRatings > 12 AND movieId < 5000",
          "T",
          "rowtime >= 0 AND rowtime < '2100-01-01'");
  private static final Map<String, Map<Row, Long>> EXPECTED = new HashMap<>();

  @TempDir Path folder;

  /** Numbers compare by value, however each side prints them. */
  private record Row(String at, Map<String, Double> values) {
    static Row of(JsonNode line) {
      Map<String, Double> values = new HashMap<>();
      values.put("rowtime", line.required("rowtime").asDouble());
      for (Map.Entry<String, JsonNode> field :
          (line.has("tuple") ? line.get("tuple") : line).properties()) {
        values.put(field.getKey(), field.getValue().isNull() ? null : field.getValue().asDouble());
      }
      values.remove("at");
      return new Row(line.required("at").asText(), values);
    }
  }

  @ParameterizedTest(name = "{0} at parallelism {1}")
  @CsvSource({"P1, 1", "P1, 2", "P2, 1", "P2, 2", "T, 1", "T, 2"})
  void givesTheSameRowsWheneverItIsAsked(String name, int parallelism) {
    assumeTrue(Files.exists(ORACLE), "needs " + ORACLE);
    String predicate = PREDICATES.get(name);
    Map<Row, Long> expected = EXPECTED.computeIfAbsent(name, MoviesTest::oracle);
    MovieLensRatings feed = new MovieLensRatings(SHARED.resolve("data/movielens"));
    Script<Rating> ratings = new Script<>(feed.type());

    try (Cursor<Rating> cursor = feed.open();
        Job job =
            new Job(
                folder,
                "parallelism.default=" + parallelism,
                "erebus.ask=" + predicate,
                "erebus.ask-limit=all")) {
      job.sink(new Movies().query(job.source(ratings)));
      job.start();
      String midRun = null;
      long watermark = Long.MIN_VALUE;
      for (Rating rating = cursor.next(); rating != null; rating = cursor.next()) {
        if (midRun == null && cursor.timestamp() > HALFWAY) {
          watermark = HALFWAY;
          ratings.watermark(watermark);
          midRun = askHalfway(job.cli, predicate, expected);
        }
        long endOfYesterday = cursor.timestamp() / DAY * DAY - 1;
        if (endOfYesterday > watermark) {
          watermark = endOfYesterday;
          ratings.watermark(watermark);
        }
        ratings.emit(rating, cursor.timestamp());
      }
      ratings.end();
      job.awaitEnd();

      Answer afterTheEnd = job.cli.ask(predicate, "--limit", "all");
      for (Answer answer : List.of(job.cli.show("startup"), job.cli.show(midRun), afterTheEnd)) {
        answer.hasVerdict("met");
        for (String input : List.of("F1", "J1.left", "J1.right", "F2", "F3", "K")) {
          answer.has(input, "complete", count(expected, input));
        }
        assertSame(multiset(job.cli.rows(answer.id())), expected);
      }
      if (name.equals("P1")) {
        assertThat(Stream.of("F1", "J1.left", "F2", "F3", "K").map(afterTheEnd::count))
            .containsExactly(306L, 4560L, 84L, 1110L, 1662L);
      }
    }
  }

  @Test
  void explainsASmallFolderFromTheCommandLine() throws Exception {
    Path data = Files.createDirectory(folder.resolve("data"));
    Files.writeString(
        data.resolve("movies.csv"),
        """
        movieId,title,genres
        1,Old (1930),Drama
        2,Good (1980),Drama
        3,Bad (1990),Drama
        """);
    Files.writeString(
        data.resolve("ratings.csv"),
        """
        userId,movieId,rating,timestamp
        1,1,4.0,100
        1,2,5.0,200
        1,3,1.5,300
        2,2,5.0,400
        """);
    Cli cli = new Cli(folder.resolve("channel"));
    String[] commandLine =
        Cluster.onLoopback(
            Movies.class.getName(),
            "--input=" + data,
            "--output=none",
            "--erebus.channel=" + cli.channel);

    try (Command job = Command.java(Launcher.class, commandLine)) {
      job.await().succeeded();
    }

    cli.ask("movieId = 1").hasVerdict("missing").has("F2", "complete", 1).has("F3", "complete", 0);
    cli.ask("movieId = 2 AND userId = 1").hasVerdict("met");
    cli.ask("movieId = 3").hasVerdict("missing").has("F3", "complete", 1);
    cli.ask("userId = 2")
        .hasVerdict("missing")
        .has("F1", "complete", 1)
        .has("J1.left", "complete", 1);
  }

  private static String askHalfway(Cli cli, String predicate, Map<Row, Long> expected) {
    cli.awaitWatermark(HALFWAY);
    String id = cli.detach(predicate, "--limit", "all");
    Answer soFar = cli.show(id);
    assertThat(soFar.marker("K")).isEqualTo("running");
    assertThat(soFar.count("K")).isPositive().isLessThan(count(expected, "K"));
    return id;
  }

  private static Map<Row, Long> oracle(String name) {
    return multiset(
        Command.run("python3", ORACLE.toString(), name, "--rows").succeeded().jsonLines());
  }

  private static Map<Row, Long> multiset(List<JsonNode> lines) {
    return lines.stream().collect(Collectors.groupingBy(Row::of, Collectors.counting()));
  }

  private static long count(Map<Row, Long> rows, String input) {
    return rows.keySet().stream().filter(row -> row.at.equals(input)).mapToLong(rows::get).sum();
  }

  /** Shows only the first differences, of what may be a hundred thousand rows. */
  private static void assertSame(Map<Row, Long> actual, Map<Row, Long> expected) {
    assertThat(
            Stream.concat(actual.keySet().stream(), expected.keySet().stream())
                .filter(row -> !Objects.equals(actual.get(row), expected.get(row)))
                .map(row -> row + " came " + actual.get(row) + " times, not " + expected.get(row))
                .limit(10))
        .isEmpty();
  }
}
