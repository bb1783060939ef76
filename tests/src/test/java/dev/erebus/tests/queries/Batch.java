package dev.erebus.tests.queries;

import dev.erebus.tests.queries.Run.Stamped;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.DoublePredicate;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Every tuple that a query drops or gives, worked out by a test with neither Flink nor Erebus. */
final class Batch {
  /** A tuple at an input, with the results that it is or could have led to, and its sources. */
  record Row(
      String at, long rowtime, Object tuple, List<Outcome> outcomes, Set<Stamped<?>> sources) {
    void from(Collection<? extends Stamped<?>> inputs) {
      sources.addAll(inputs);
    }
  }

  /** A result's timestamp and those of its attributes that are known. Any other may be anything. */
  record Outcome(long rowtime, Map<String, ?> known) {
    boolean within(long from, long to) {
      return rowtime >= from && rowtime < to;
    }

    boolean inMinutes(int from, int to) {
      return within(from * 60_000L, to * 60_000L);
    }

    boolean may(String attribute, DoublePredicate test) {
      return !(known.get(attribute) instanceof Number value) || test.test(value.doubleValue());
    }

    boolean mayBe(String attribute, String text) {
      return !known.containsKey(attribute) || known.get(attribute).equals(text);
    }
  }

  private final List<Row> rows = new ArrayList<>();

  /** The timestamps of the windows that hold a time. */
  static List<Long> windowsOf(long time, long size, long slide) {
    long firstEnd = (time / slide + 1) * slide;
    return LongStream.range(0, size / slide).mapToObj(i -> firstEnd + i * slide - 1).toList();
  }

  Row add(String at, long rowtime, Object tuple, List<Long> resultTimes, Map<String, ?> known) {
    List<Outcome> outcomes = resultTimes.stream().map(time -> new Outcome(time, known)).toList();
    Row row = new Row(at, rowtime, tuple, outcomes, new HashSet<>());
    rows.add(row);
    return row;
  }

  List<Row> explaining(Predicate<Outcome> predicate) {
    return rows.stream().filter(row -> row.outcomes.stream().anyMatch(predicate)).toList();
  }

  List<Row> at(String input) {
    return rows.stream().filter(row -> row.at.equals(input)).toList();
  }
}
