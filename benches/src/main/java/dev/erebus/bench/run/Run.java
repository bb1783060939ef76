package dev.erebus.bench.run;

import java.util.List;
import java.util.Map;

/** One JVM's measures, taken between two of its samples. */
public record Run(
    Map<Measure, Double> measures, double measuredFrom, double measuredTo, List<Sample> samples) {
  /** NaN if it was not measured. */
  public double get(Measure measure) {
    return measures.getOrDefault(measure, Double.NaN);
  }
}
