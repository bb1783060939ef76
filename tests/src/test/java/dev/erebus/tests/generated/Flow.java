package dev.erebus.tests.generated;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A stream, or a union of several, with what the generator must know to keep a job's outcome the
 * same however its threads are scheduled.
 *
 * @param isShared whether its objects are also another reader's, or are kept in state
 * @param parallelism that of all its ports, or 0 if they differ
 */
record Flow(List<Port> ports, Set<Source> sources, Order order, boolean isShared, int parallelism) {
  /** One output of an operator. */
  record Port(Operator operator, int output) {
    @Override
    public String toString() {
      return operator.name + (output == Operator.MAIN ? "" : "[aside]");
    }
  }

  /** Which of a stream's tuples are sure to come in the order that the model has them in. */
  enum Order {
    NONE,
    BY_KEY,
    TOTAL;

    Order atMost(Order other) {
      return compareTo(other) < 0 ? this : other;
    }
  }

  boolean isOrdered() {
    return order != Order.NONE;
  }

  Flow shared() {
    return new Flow(ports, sources, order, true, parallelism);
  }

  /** Two sources never give tuples at once, so streams with no common source keep their order. */
  Flow union(Flow other) {
    return new Flow(
        Stream.concat(ports.stream(), other.ports.stream()).toList(),
        Stream.concat(sources.stream(), other.sources.stream()).collect(Collectors.toSet()),
        Collections.disjoint(sources, other.sources) ? order.atMost(other.order) : Order.NONE,
        isShared || other.isShared,
        parallelism == other.parallelism ? parallelism : 0);
  }
}
