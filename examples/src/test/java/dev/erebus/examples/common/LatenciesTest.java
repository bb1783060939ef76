package dev.erebus.examples.common;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LatenciesTest {
  private static final long MILLI = 1_000_000;

  private final Latencies latencies = new Latencies();

  @Test
  void timesAResultFromTheFirstMarkThatCoversItAndDropsTheWarmUp() {
    for (long second = 0; second <= 10; second++) {
      latencies.completed(1000 * second, 100 * second * MILLI);
    }
    latencies.arrived(0, 390 * MILLI);
    latencies.arrived(4000, 402 * MILLI);
    latencies.arrived(4001, 503 * MILLI);
    latencies.arrived(1000, 1000 * MILLI);

    assertThat(latencies.toJson())
        .isEqualTo("{\"results\": 3, \"p50_ms\": 3.000000, \"p99_ms\": 900.000000}");
  }

  @Test
  void leavesOutResultsThatTheEndOfInputCompleted() {
    latencies.completed(999, 0);
    latencies.arrived(1999, MILLI);

    assertThat(latencies.toJson())
        .isEqualTo("{\"results\": 0, \"p50_ms\": null, \"p99_ms\": null}");
  }
}
