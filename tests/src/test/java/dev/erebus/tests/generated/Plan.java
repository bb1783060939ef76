package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Operator.Reader;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A generated job, and all that happens to it.
 *
 * @param operators each comes after those that it reads
 * @param rewinds whether the sources go back to their checkpoint after a failure
 */
record Plan(
    long seed,
    List<Operator> operators,
    Clock clock,
    boolean reusesObjects,
    boolean chains,
    boolean rewinds,
    List<Step> script) {

  /** Where timestamps and watermarks come from. */
  enum Clock {
    SOURCE_WATERMARKS,
    ASSIGNED_WATERMARKS,
    /** As from Kafka with no strategy. */
    TIMESTAMPS_ONLY,
    NO_TIMESTAMPS;

    boolean hasWatermarks() {
      return this == SOURCE_WATERMARKS || this == ASSIGNED_WATERMARKS;
    }
  }

  Plan with(List<Step> other) {
    return new Plan(seed, operators, clock, reusesObjects, chains, rewinds, other);
  }

  <T> List<T> all(Class<T> type) {
    return operators.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** The operator, and all from which tuples can reach it. */
  Set<Operator> upTo(Operator last) {
    Set<Operator> found = new LinkedHashSet<>(List.of(last));
    for (Flow input : last.inputs) {
      input.ports().forEach(port -> found.addAll(upTo(port.operator())));
    }
    return found;
  }

  boolean leadsTo(Operator operator, int output, Sink sink) {
    Set<Operator> onTheWay = upTo(sink);
    return operator.readers(output).stream().anyMatch(each -> onTheWay.contains(each.operator()));
  }

  /**
   * Results at the sink that these outputs could lead to, if no later condition were in the way.
   */
  Set<Stamped> resultsOf(Operator operator, List<Output> outputs, Sink sink) {
    Set<Stamped> results = new LinkedHashSet<>();
    for (Output given : new LinkedHashSet<>(outputs)) {
      for (Reader reader : operator.readers(given.output())) {
        Operator next = reader.operator();
        if (next == sink) {
          results.add(given.tuple());
        }
        results.addAll(resultsOf(next, next.couldGive(reader.side(), given.tuple()), sink));
      }
    }
    return results;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    text.append(
        "%s, object reuse %b, chaining %b, sources rewind %b%n"
            .formatted(clock, reusesObjects, chains, rewinds));
    operators.forEach(operator -> text.append("  ").append(operator).append('\n'));
    script.forEach(step -> text.append("    ").append(step).append('\n'));
    return text.toString();
  }
}
