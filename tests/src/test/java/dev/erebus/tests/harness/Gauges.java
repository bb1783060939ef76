package dev.erebus.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Gauge;

/** The latest of each of Erebus's gauges, as {@link Counters} is told of them. */
public final class Gauges {
  private static final Map<String, Gauge<?>> GAUGES = new ConcurrentHashMap<>();

  private Gauges() {}

  /** By the operator's name and what follows it, as in {@code F.erebus.off}. */
  public static long of(String name) {
    assertThat(GAUGES).containsKey(name);
    return ((Number) GAUGES.get(name).getValue()).longValue();
  }

  static void add(String operator, String identifier, Gauge<?> gauge) {
    int start = identifier.lastIndexOf(".erebus.");
    if (start >= 0) {
      GAUGES.put(operator + identifier.substring(start), gauge);
    }
  }
}
