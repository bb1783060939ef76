package dev.erebus.bench.run;

import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** One JVM's measures, taken between two of its samples. */
public record Run(
    Map<Measure, Double> measures, double measuredFrom, double measuredTo, List<Sample> samples) {
  /** NaN if it was not measured. */
  public double get(Measure measure) {
    return measures.getOrDefault(measure, Double.NaN);
  }

  /** In equal parts of the measured time. */
  public DoubleStream throughputByPart(int parts) {
    Timeline timeline = new Timeline(samples);
    double length = (measuredTo - measuredFrom) / parts;
    return IntStream.range(0, parts)
        .mapToDouble(part -> measuredFrom + part * length)
        .map(from -> (timeline.tuplesAt(from + length) - timeline.tuplesAt(from)) / length);
  }
}
