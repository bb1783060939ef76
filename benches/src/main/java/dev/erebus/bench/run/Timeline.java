package dev.erebus.bench.run;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** The arithmetic on a run's samples. */
public record Timeline(List<Sample> samples) {
  private static final double SHORTEST_WINDOW_SECONDS = 0.25;

  /** Measures between the samples within these times, and only while the sources were emitting. */
  public Run measure(double from, double to) {
    List<Sample> emitting =
        samples.stream()
            .filter(sample -> sample.tuples() > 0 && sample.tuples() < last().tuples())
            .toList();
    List<Sample> window =
        emitting.stream().filter(sample -> sample.time() >= from && sample.time() <= to).toList();
    if (span(window) < SHORTEST_WINDOW_SECONDS
        || window.get(0).tuples() == window.get(window.size() - 1).tuples()) {
      throw new BenchException(
          String.format(
              Locale.ROOT,
              "the job is too short to measure: its sources emitted for about %.1f s, which leaves"
                  + " too little after the warm-up. Give it more input, or lower --warm-up.",
              span(emitting)));
    }
    Sample first = window.get(0);
    Sample end = window.get(window.size() - 1);
    double tuples = end.tuples() - first.tuples();
    Map<Measure, Double> measures = new EnumMap<>(Measure.class);
    measures.put(Measure.THROUGHPUT, tuples / span(window));
    measures.put(Measure.CPU_NS_PER_TUPLE, (end.cpuNanos() - first.cpuNanos()) / tuples);
    if (end.peakResidentBytes() > 0) {
      measures.put(Measure.PEAK_MEMORY_MB, end.peakResidentBytes() / 1e6);
    }
    return new Run(
        measures,
        first.time(),
        end.time(),
        samples.stream().filter(sample -> sample.tuples() > 0).toList());
  }

  Timeline by(DoubleUnaryOperator clock) {
    return new Timeline(
        samples.stream()
            .map(
                sample ->
                    new Sample(
                        clock.applyAsDouble(sample.time()),
                        sample.tuples(),
                        sample.cpuNanos(),
                        sample.peakResidentBytes()))
            .toList());
  }

  /** The sources' total at that time, interpolated. */
  public double tuplesAt(double time) {
    Sample before = samples.get(0);
    for (Sample after : samples.subList(1, samples.size())) {
      if (after.time() >= time) {
        double share = Math.max(0, time - before.time()) / (after.time() - before.time());
        return before.tuples() + share * (after.tuples() - before.tuples());
      }
      before = after;
    }
    return last().tuples();
  }

  private Sample last() {
    return samples.get(samples.size() - 1);
  }

  private static double span(List<Sample> some) {
    return some.isEmpty() ? 0 : some.get(some.size() - 1).time() - some.get(0).time();
  }
}
