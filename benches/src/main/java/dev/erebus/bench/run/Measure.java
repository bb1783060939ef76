package dev.erebus.bench.run;

/** What a run may yield. Rates are per second of the measured window. */
public enum Measure {
  THROUGHPUT("source tuples/s"),
  CPU_NS_PER_TUPLE("CPU ns/tuple"),
  PEAK_MEMORY_MB("peak memory, MB"),
  INTERCEPTED_PER_TUPLE("intercepted/tuple"),
  INTERCEPTION_RATE("intercepted/s"),
  EXPLANATION_RATE("explanations/s"),
  DROPPED("explanations dropped"),
  HISTORY_TUPLES("tuples in history"),
  HISTORY_BYTES("bytes in history"),
  LATENCY_P50_MS("median latency, ms"),
  LATENCY_P99_MS("p99 latency, ms");

  public final String heading;

  Measure(String heading) {
    this.heading = heading;
  }
}
