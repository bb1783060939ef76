package dev.erebus.tests.queries;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.erebus.examples.common.Example;
import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Feed;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A finished run of an example, whose answers are compared with a {@link Batch}. */
final class Run<T> {
  private static final ObjectMapper JSON = new ObjectMapper();

  record Stamped<T>(long time, T tuple) {}

  final List<Stamped<T>> input = new ArrayList<>();
  private final Example<T> example;
  private final Feed<T> feed;
  private final Path folder;

  private Run(Path folder, Example<T> example, Feed<T> feed, long from, long to) {
    this.folder = folder;
    this.example = example;
    this.feed = feed;
    try (Cursor<T> cursor = feed.open()) {
      for (T tuple = cursor.next();
          tuple != null && cursor.timestamp() < to;
          tuple = cursor.next()) {
        if (cursor.timestamp() >= from) {
          input.add(new Stamped<>(cursor.timestamp(), tuple));
        }
      }
    }
  }

  /** Runs a stretch of a generator's time, with object reuse and two subtasks. */
  static <T> Run<T> ofStretch(Path folder, Example<T> example, Feed<T> feed, long from, long to) {
    return new Run<>(folder, example, feed, from, to).withAndWithoutErebus(true);
  }

  /** Runs a whole file, with no object reuse and one subtask. */
  static <T> Run<T> ofFile(Path folder, Example<T> example, Feed<T> feed) {
    return new Run<>(folder, example, feed, 0, Long.MAX_VALUE).withAndWithoutErebus(false);
  }

  /** Runs a stretch once, as {@link #ofStretch} does. */
  static <T> Run<T> withProvenance(
      Path folder, Example<T> example, Feed<T> feed, long from, long to) {
    Run<T> run = new Run<>(folder, example, feed, from, to);
    run.results(folder, run.input, true, "erebus.provenance=true");
    return run;
  }

  Cli cli() {
    return new Cli(folder.resolve("channel"));
  }

  /** Runs the job again, into a channel of its own. */
  Cli againWithout(Predicate<Stamped<T>> removed) {
    Path own = Await.unchecked(() -> Files.createTempDirectory(folder, "again"));
    results(own, input.stream().filter(removed.negate()).toList(), true, "erebus.provenance=false");
    return new Cli(own.resolve("channel"));
  }

  /** Skips the test if the file is not there. */
  static Path realData(String name) {
    Path file = Path.of(System.getProperty("test.shared"), "data", name);
    assumeTrue(Files.exists(file), "needs " + file);
    return file;
  }

  /** The two runs differ in object reuse and parallelism too, which must not show either. */
  private Run<T> withAndWithoutErebus(boolean tuned) {
    List<String> results = results(folder, input, tuned, "erebus.enabled=true");
    assertThat(results)
        .isNotEmpty()
        .isEqualTo(results(folder, input, !tuned, "erebus.enabled=false"));
    return this;
  }

  private List<String> results(Path home, List<Stamped<T>> tuples, boolean tuned, String setting) {
    Script<T> script = new Script<>(feed.type());
    long step = feed.watermarkStep().toMillis();
    long watermark = Long.MIN_VALUE;
    for (Stamped<T> stamped : tuples) {
      if (stamped.time / step * step - 1 > watermark) {
        watermark = stamped.time / step * step - 1;
        script.watermark(watermark);
      }
      script.emit(stamped.tuple, stamped.time);
    }
    try (Job job =
        new Job(
            home,
            setting,
            "pipeline.generic-types=false",
            "pipeline.object-reuse=" + tuned,
            "parallelism.default=" + (tuned ? 2 : 1))) {
      Queue<String> results = job.sink(example.query(job.source(script.end())));
      job.run();
      return results.stream().sorted().toList();
    }
  }

  /**
   * Asks what {@code --predicate} would, and expects the batch's rows that satisfy {@code meaning}.
   *
   * @return the inputs that have any
   */
  Set<String> check(Batch batch, String arguments, Predicate<Batch.Outcome> meaning) {
    Cli cli = cli();
    String predicate = example.predicate(("--predicate " + arguments).split(" "));
    Answer answer = cli.ask(predicate, "--limit", "all");
    List<Batch.Row> rows = batch.explaining(meaning);

    Map<List<?>, Long> expected =
        multiset(rows.stream().map(r -> identity(r.at(), r.rowtime(), r.tuple())));
    Map<List<?>, Long> actual =
        multiset(cli.rows(answer.id()).stream().map(r -> identity(r, "at")));
    assertThat(
            Stream.concat(actual.keySet().stream(), expected.keySet().stream())
                .filter(row -> !Objects.equals(actual.get(row), expected.get(row)))
                .map(row -> row + " came " + actual.get(row) + " times, not " + expected.get(row))
                .limit(5))
        .as(predicate)
        .isEmpty();

    Map<String, Long> counts = rows.stream().collect(groupingBy(Batch.Row::at, counting()));
    for (String at : answer.inputs()) {
      assertThat(answer.count(at))
          .as("%s in %s", at, answer)
          .isEqualTo(counts.getOrDefault(at, 0L));
      assertThat(answer.marker(at))
          .as("%s in %s", at, answer)
          .isIn("complete", "empty/unsatisfiable");
    }
    answer.hasVerdict(counts.containsKey("K") ? "met" : "missing");
    return new TreeSet<>(counts.keySet());
  }

  static List<?> identity(String place, long rowtime, Object tuple) {
    return List.of(place, rowtime, plain(JSON.valueToTree(tuple)));
  }

  /** The same, of a tuple as the command prints it. */
  static List<?> identity(JsonNode row, String placeField) {
    return List.of(
        row.get(placeField).asText(), row.get("rowtime").asLong(), plain(row.get("tuple")));
  }

  private static Map<List<?>, Long> multiset(Stream<List<?>> rows) {
    return rows.collect(groupingBy(row -> row, counting()));
  }

  /** Makes numbers compare by value, however each side prints them. */
  private static Object plain(JsonNode node) {
    if (node.isObject()) {
      Map<String, Object> fields = new TreeMap<>();
      node.properties().forEach(field -> fields.put(field.getKey(), plain(field.getValue())));
      return fields;
    }
    if (node.isArray()) {
      return node.valueStream().map(Run::plain).toList();
    }
    return node.isNumber() ? (Object) node.asDouble() : node.asText();
  }
}
