package dev.erebus.bench.agent;

import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Gets hold of the counters that Flink keeps anyway, so measuring adds nothing per tuple. */
public final class SourceCounters implements MetricReporterFactory, MetricReporter {
  private static final List<Counter> COUNTERS = new CopyOnWriteArrayList<>();

  /** Tuples emitted so far by all sources, those that have ended included. */
  static long total() {
    long total = 0;
    for (Counter counter : COUNTERS) {
      total += counter.getCount();
    }
    return total;
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    if (name.equals("numRecordsOut")
        && metric instanceof Counter
        && group.getAllVariables().getOrDefault("<operator_name>", "").startsWith("Source: ")) {
      COUNTERS.add((Counter) metric);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
