package dev.erebus.tests.harness;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricGroup;

/** How far each subtask of an operator has come, by Flink's own metrics and not by Erebus. */
public final class Subtasks {
  private static final String TAKEN = "numRecordsIn";
  private static final String WATERMARK = "currentInputWatermark";

  /** By operator and metric, and then by subtask. */
  private static final Map<List<String>, Map<String, Metric>> METRICS = new ConcurrentHashMap<>();

  private Subtasks() {}

  /** Forgets all subtasks, so that only those that start later are seen. */
  public static void forget() {
    METRICS.clear();
  }

  /** The tuples that all of the operator's subtasks have taken. */
  public static long taken(String operator) {
    return metrics(operator, TAKEN).stream().mapToLong(each -> ((Counter) each).getCount()).sum();
  }

  /** The input watermark of each subtask that has started. */
  public static List<Long> watermarks(String operator) {
    return metrics(operator, WATERMARK).stream()
        .map(each -> (Long) ((Gauge<?>) each).getValue())
        .toList();
  }

  private static List<Metric> metrics(String operator, String name) {
    return List.copyOf(METRICS.getOrDefault(List.of(operator, name), Map.of()).values());
  }

  static void add(Metric metric, String name, MetricGroup group) {
    Map<String, String> scope = group.getAllVariables();
    String operator = scope.get("<operator_name>");
    if (operator != null && (name.equals(TAKEN) || name.equals(WATERMARK))) {
      METRICS
          .computeIfAbsent(
              List.of(operator.replaceAll("^Sink: |: Writer$", ""), name),
              unused -> new ConcurrentHashMap<>())
          .put(scope.get("<subtask_index>"), metric);
    }
  }
}
