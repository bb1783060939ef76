package dev.erebus.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.cluster.job.Orders;
import dev.erebus.tests.harness.Answer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What an undisturbed run of {@link Orders} would answer, worked out without Flink or Erebus. */
final class Undisturbed {
  static final String PREDICATE = "deal % 5 = 3";
  static final List<String> INPUTS =
      List.of("F", "L", "R", "J.left", "J.right", "I.left", "I.right", "G", "K");

  private final Map<String, Set<Tuple>> tuples = new TreeMap<>();

  private record Tuple(long id, long rowtime) {}

  /** For results from {@code from} to before {@code to}, both multiples of the window. */
  Undisturbed(long from, long to) {
    INPUTS.forEach(input -> tuples.put(input, new HashSet<>()));
    for (long deal = from / 2; deal < to / 2; deal++) {
      if (deal % 5 == 3) {
        follow(2 * deal, 2 * deal + 1, deal % 11 == 0 ? "G" : "K");
      }
    }
  }

  private void follow(long order, long payment, String endOfResults) {
    boolean hasOrder = order % 7 != 0;
    boolean hasPayment = payment % 7 != 0;
    add(hasOrder ? "R" : "F", order, order);
    add(hasPayment ? "L" : "F", payment, payment);
    if (hasOrder && hasPayment) {
      add(endOfResults, order, order / 100 * 100 + 99);
      add(endOfResults, payment, payment);
    } else if (hasOrder) {
      Stream.of("J.left", "I.left").forEach(input -> add(input, order, order));
    } else {
      Stream.of("J.right", "I.right").forEach(input -> add(input, payment, payment));
    }
  }

  int count(String input) {
    return tuples.get(input).size();
  }

  private void add(String input, long id, long rowtime) {
    tuples.get(input).add(new Tuple(id, rowtime));
  }

  /**
   * At each input, the answer has nothing that an undisturbed run has not, and nothing twice. What
   * it lacks lies in a gap that it gives, and its marker then rules nothing out.
   */
  void assertEqualOrOwnedUpTo(Answer answer, List<JsonNode> rows) {
    assertThat(answer.inputs()).containsExactlyInAnyOrderElementsOf(INPUTS);
    for (String input : INPUTS) {
      JsonNode finding = answer.at(input);
      List<Tuple> found = at(input, rows);
      assertThat(found)
          .as("%s", finding)
          .doesNotHaveDuplicates()
          .hasSize((int) answer.count(input));
      assertThat(found.stream().filter(tuple -> !tuples.get(input).contains(tuple)))
          .as("tuples that no undisturbed run has, in %s", finding)
          .isEmpty();

      Set<Tuple> lacked = new HashSet<>(tuples.get(input));
      found.forEach(lacked::remove);
      if (!lacked.isEmpty()) {
        assertThat(answer.marker(input))
            .as("%s, which lacks %s", finding, lacked)
            .isIn("incomplete", "empty/before_history");
        assertThat(lacked.stream().filter(tuple -> !isInGap(tuple.rowtime, finding)))
            .as("tuples that are lacking outside the gaps of %s", finding)
            .isEmpty();
      }
    }
    answer.hasVerdict(answer.count("K") > 0 ? "met" : "unknown");
  }

  private static List<Tuple> at(String input, List<JsonNode> rows) {
    List<Tuple> found = new ArrayList<>();
    for (JsonNode row : rows) {
      if (row.required("at").asText().equals(input)) {
        found.add(new Tuple(row.requiredAt("/tuple/id").asLong(), row.get("rowtime").asLong()));
      }
    }
    return found;
  }

  /** A gap with no end would cover anything, and so counts for nothing. */
  private static boolean isInGap(long time, JsonNode finding) {
    for (JsonNode gap : finding.required("gaps")) {
      if (gap.path("from").asLong(Long.MIN_VALUE) <= time
          && time < gap.path("to").asLong(Long.MIN_VALUE)) {
        return true;
      }
    }
    return false;
  }
}
