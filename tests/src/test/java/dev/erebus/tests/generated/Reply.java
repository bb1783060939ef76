package dev.erebus.tests.generated;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Cli;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The answer to one question in its three forms: JSON, a line for each tuple, and text. */
record Reply(Answer answer, List<JsonNode> rows, String text) {
  private static final Pattern RULED_OUT = Pattern.compile("Ruled out +([^:]*):");

  /** The answer as JSON is given, and the other forms are fetched. */
  static Reply to(Answer answer, Cli cli) {
    return new Reply(answer, cli.rows(answer.id()), cli.run("text", "show", answer.id()).out());
  }

  String verdict() {
    return answer.json.required("verdict").asText();
  }

  boolean saysNever() {
    return !answer.json.required("never").isNull();
  }

  boolean says(String words) {
    return text.replaceAll("\\s+", " ").contains(words);
  }

  /** The inputs that the text rules out. */
  List<String> ruledOut() {
    return RULED_OUT
        .matcher(text)
        .results()
        .flatMap(found -> Stream.of(found.group(1).split(",\\s+")))
        .toList();
  }

  /** The causes of an input's gaps. */
  List<String> gaps(String input) {
    return answer.at(input).required("gaps").findValuesAsText("cause");
  }

  /** Whether the input owns up to a gap that may hold a tuple with this timestamp. */
  boolean hasGapAt(String input, long timestamp) {
    for (JsonNode gap : answer.at(input).required("gaps")) {
      boolean isWithin =
          timestamp == Long.MIN_VALUE
              || gap.path("from").asLong(Long.MIN_VALUE) <= timestamp
                  && timestamp < gap.path("to").asLong(Long.MAX_VALUE);
      if (gap.has("from") ? isWithin : gap.required("cause").asText().equals("failover")) {
        return true;
      }
    }
    return false;
  }

  /** The tuples shown for an input, each worded as {@link Fate#toString} words it. */
  List<String> tuplesAt(String input) {
    boolean hasEventTime = answer.json.required("time").asText().equals("event");
    return rows.stream()
        .filter(row -> row.required("at").asText().equals(input))
        .map(
            row -> {
              long timestamp =
                  hasEventTime ? row.path("rowtime").asLong(Long.MIN_VALUE) : Long.MIN_VALUE;
              Stamped tuple = new Stamped(rowOf(row.required("tuple")), timestamp);
              return input + " " + row.required("reason").asText() + " " + tuple;
            })
        .toList();
  }

  private static Row rowOf(JsonNode tuple) {
    if (tuple.findValue("$unknown") != null) {
      return null;
    }
    return new Row(
        tuple.required("id").asInt(),
        tuple.required("key").asInt(),
        tuple.required("amount").asInt(),
        tuple.required("tag").asText(),
        tuple.required("time").asLong());
  }
}
