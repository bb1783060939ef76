package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Native;
import java.util.List;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/**
 * A probe's figures as Flink gauges. They hold copies, so a reporter never waits for the engine.
 */
final class ProbeMetrics {
  /** In the order of {@link Native#figures}. */
  private static final List<String> NAMES =
      List.of("intercepted", "explained", "dropped", "historyBytes");

  private final long worker;
  private final long probe;
  private final long[] figures = new long[NAMES.size()];

  ProbeMetrics(MetricGroup erebus, long worker, long probe) {
    this.worker = worker;
    this.probe = probe;
    MetricGroup group =
        erebus.addGroup("input", new String(Native.inputName(worker, probe), UTF_8));
    for (String name : NAMES) {
      int at = NAMES.indexOf(name);
      group.gauge(name, (Gauge<Long>) () -> figures[at]);
    }
  }

  void refresh() {
    Native.figures(worker, probe, figures);
  }
}
