package dev.erebus.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** A metric reporter that keeps the latest counters of each operator name. */
public final class Counters implements MetricReporterFactory, MetricReporter {
  private static final Map<String, Counter> COUNTERS = new ConcurrentHashMap<>();

  public static long of(String operator, String metric) {
    assertThat(COUNTERS).containsKey(operator + " " + metric);
    return COUNTERS.remove(operator + " " + metric).getCount();
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    String operator = group.getAllVariables().get("<operator_name>");
    Subtasks.add(metric, name, group);
    if (operator != null && metric instanceof Counter) {
      COUNTERS.put(operator + " " + name, (Counter) metric);
    } else if (operator != null && metric instanceof Gauge) {
      Gauges.add(operator, group.getMetricIdentifier(name), (Gauge<?>) metric);
    }
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
