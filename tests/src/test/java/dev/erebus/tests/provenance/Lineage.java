package dev.erebus.tests.provenance;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the command says of the provenance of {@link Event}s, in few enough words to compare. */
final class Lineage {
  private Lineage() {}

  static Job job(Path folder, String... settings) {
    return new Job(folder, with(settings, "erebus.provenance=true"));
  }

  /** A line for each tuple at the input, as in {@code 10,a,2 < 10 20}, with any notes after it. */
  static List<String> at(Cli cli, String input, String... options) {
    return cli
        .run("jsonl", "ask", with(options, "TRUE", "--why", "--from", "0", "--to", "9999999999999"))
        .jsonLines()
        .stream()
        .filter(row -> row.required("at").asText().equals(input))
        .map(row -> values(row) + " <" + sources(row.required("why")) + notes(row.get("why")))
        .toList();
  }

  /** The ends of the events that satisfy a condition, as in {@code 10: F>W>K result}. */
  static List<String> ends(Cli cli, String condition) {
    return cli.run("jsonl", "trace", "S", condition).succeeded().jsonLines().stream()
        .flatMap(
            input ->
                input
                    .required("ends")
                    .valueStream()
                    .map(end -> input.at("/tuple/id") + ": " + path(end) + notes(input)))
        .toList();
  }

  private static String path(JsonNode end) {
    String via = end.required("via").valueStream().map(at -> at.asText() + ">").collect(joining());
    return via + end.required("at").asText() + " " + end.required("end").asText();
  }

  private static String values(JsonNode row) {
    return row.required("tuple").valueStream().map(JsonNode::asText).collect(joining(","));
  }

  private static String sources(JsonNode why) {
    String fate = why.has("without") ? " " + why.get("without").asText() : "";
    return why.required("sources")
            .valueStream()
            .map(s -> (" " + s.at("/tuple/id")).repeat(s.required("copies").asInt()))
            .collect(joining())
        + fate;
  }

  private static String notes(JsonNode noted) {
    return noted
        .required("notes")
        .valueStream()
        .map(note -> " (" + note.asText() + ")")
        .collect(joining());
  }

  private static String[] with(String[] words, String... more) {
    return Stream.concat(Stream.of(more), Stream.of(words)).toArray(String[]::new);
  }
}
