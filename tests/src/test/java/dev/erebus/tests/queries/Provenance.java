package dev.erebus.tests.queries;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.queries.Run.Stamped;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Holds what the command says of provenance against a {@link Batch}, and against a second run. */
final class Provenance<T> {
  private final Run<T> run;
  private final String predicate;

  /** Of the tuples that this predicate asks for. */
  Provenance(Run<T> run, String predicate) {
    this.run = run;
    this.predicate = predicate;
  }

  /** Returns the inputs that had tuples. */
  Set<String> check(Batch batch, Predicate<Batch.Outcome> meaning) {
    // Equal tuples are one, with all their derivations.
    Map<List<?>, Set<Set<Stamped<?>>>> expected =
        batch.explaining(meaning).stream()
            .collect(
                groupingBy(
                    row -> Run.identity(row.at(), row.rowtime(), row.tuple()),
                    mapping(Batch.Row::sources, toSet())));
    Map<List<?>, Stamped<?>> inputs = new HashMap<>();
    run.input.forEach(one -> inputs.put(Run.identity("S", one.time(), one.tuple()), one));
    Map<JsonNode, Stamped<?>> read = new HashMap<>();
    Function<JsonNode, Stamped<?>> input = source -> inputs.get(Run.identity(source, "source"));

    List<JsonNode> rows = rows(run.cli(), "--why");
    assertThat(rows.stream().map(row -> Run.identity(row, "at")).collect(toSet()))
        .isEqualTo(expected.keySet());
    for (JsonNode row : rows) {
      Set<Set<Stamped<?>>> ways = expected.get(Run.identity(row, "at"));
      List<Set<Stamped<?>>> least =
          ways.stream()
              .filter(
                  way -> ways.stream().noneMatch(other -> way != other && way.containsAll(other)))
              .toList();
      JsonNode why = row.required("why");
      assertThat(why.required("notes")).as("the notes of %s", row.get("tuple")).isEmpty();
      assertThat(
              why.get("sources")
                  .valueStream()
                  .map(s -> read.computeIfAbsent(s, input))
                  .collect(toSet()))
          .as("the sources of %s at %s", row.get("tuple"), row.get("at"))
          .isEqualTo(least.stream().flatMap(Set::stream).collect(toSet()));
      assertThat(Math.max(1, why.path("derivations").size()))
          .isEqualTo(Math.min(100, least.size()));
    }
    return rows.stream().map(row -> row.get("at").asText()).collect(toSet());
  }

  /** Returns the fates that results had. */
  Set<String> checkWithout(String condition, Predicate<Stamped<T>> meaning) {
    List<JsonNode> rows = rows(run.cli(), "--without", condition);
    Set<List<?>> after =
        results(rows(run.againWithout(meaning))).stream()
            .map(row -> Run.identity(row, "at"))
            .collect(toSet());
    Map<String, Set<List<?>>> fates =
        results(rows).stream()
            .collect(groupingBy(Provenance::fate, mapping(r -> Run.identity(r, "at"), toSet())));
    Set<List<?>> derivable = fates.getOrDefault("derivable", Set.of());

    assertThat(fates).doesNotContainKey("unknown");
    assertThat(derivable).allMatch(after::contains, "is given again");
    assertThat(fates.getOrDefault("vanishes", Set.of())).noneMatch(after::contains);
    Set<Object> changedTimes =
        rows.stream()
            .filter(row -> fate(row).equals("changes"))
            .map(row -> row.get("rowtime").asLong())
            .collect(toSet());
    assertThat(after)
        .as("all else comes of a changed aggregate")
        .allMatch(result -> derivable.contains(result) || changedTimes.contains(result.get(1)));
    if (fates.containsKey("changes")) {
      assertThat(fates.get("changes")).anyMatch(result -> !after.contains(result));
    }
    return new TreeSet<>(fates.keySet());
  }

  private static String fate(JsonNode row) {
    return row.requiredAt("/why/without").asText();
  }

  private static List<JsonNode> results(List<JsonNode> rows) {
    return rows.stream().filter(row -> row.get("at").asText().equals("K")).toList();
  }

  private List<JsonNode> rows(Cli cli, String... options) {
    Stream<String> arguments =
        Stream.concat(Stream.of(predicate, "--limit", "all"), Stream.of(options));
    return cli.run("jsonl", "ask", arguments.toArray(String[]::new)).jsonLines();
  }
}
