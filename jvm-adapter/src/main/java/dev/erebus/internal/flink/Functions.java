package dev.erebus.internal.flink;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.sink2.SupportsCommitter;

/** Every function that an operator holds, wrappers first. */
final class Functions {
  private static final List<String> FIELDS =
      List.of(
          "userFunction",
          "windowFunction",
          "wrappedFunction",
          "windowStateDescriptor",
          "aggFunction",
          "reduceFunction",
          "asyncFunction",
          "sink");

  private final List<Object> found = new ArrayList<>();

  Functions(Object operator) {
    found.add(operator);
    for (int at = 0; at < found.size(); at++) {
      Object holder = found.get(at);
      for (String field : FIELDS) {
        Object inner = Reflection.has(holder, field) ? Reflection.get(holder, field) : null;
        if (inner != null && found.stream().noneMatch(known -> known == inner)) {
          found.add(inner);
        }
      }
    }
    found.remove(0);
  }

  /** Whether it is the function of a {@code maxBy} or a {@code minBy}. */
  static boolean chooses(Object function) {
    return Reflection.isFlinks(function, "ComparableAggregator")
        && (Boolean) Reflection.get(function, "byAggregate");
  }

  boolean include(String... flinkClasses) {
    return found.stream().anyMatch(function -> Reflection.isFlinks(function, flinkClasses));
  }

  /** Null if there is none with a name. */
  String userClass() {
    return found.stream()
        .map(Object::getClass)
        .filter(type -> !type.isSynthetic() && !type.getName().startsWith("org.apache.flink."))
        .map(Class::getName)
        .findFirst()
        .orElse(null);
  }

  /** Whether they are a sink's that makes its results visible only once a checkpoint completes. */
  boolean commitOnCheckpoints() {
    return found.stream().anyMatch(Functions::commits);
  }

  private static boolean commits(Object sink) {
    // Kafka's sink can commit, but has nothing to unless it is told to be exact.
    if (Reflection.has(sink, "deliveryGuarantee")) {
      return Reflection.get(sink, "deliveryGuarantee") instanceof Enum
          && ((Enum<?>) Reflection.get(sink, "deliveryGuarantee")).name().equals("EXACTLY_ONCE");
    }
    return sink instanceof SupportsCommitter
        || Reflection.extendsFlinks(sink, "TwoPhaseCommitSinkFunction", "StreamingFileSink");
  }
}
