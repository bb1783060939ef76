package dev.erebus.bench.stats;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/** The geometric mean of paired ratios and its 95% interval, which is NaN for a single pair. */
public record Ratio(double value, double low, double high) {
  /** A t interval on the logarithms of {@code variant[i] / baseline[i]}. */
  public static Ratio paired(double[] variant, double[] baseline) {
    double[] logs = logRatios(variant, baseline);
    return around(logs, StatUtils.variance(logs), logs.length - 1);
  }

  /**
   * The same value, with the variance of a randomised block design over {@code
   * all[variant][round]}. It assumes that the variants are equally noisy, and in return is usable
   * with two rounds.
   */
  public static Ratio pooled(double[] variant, double[] baseline, double[][] all) {
    // The mean variance of the differences of all pairs equals twice the residual mean square.
    double variance =
        IntStream.range(0, all.length)
            .boxed()
            .flatMapToDouble(
                one ->
                    IntStream.range(0, one)
                        .mapToDouble(other -> StatUtils.variance(logRatios(all[one], all[other]))))
            .average()
            .orElseThrow();
    return around(logRatios(variant, baseline), variance, (all.length - 1) * (variant.length - 1));
  }

  private static double[] logRatios(double[] variant, double[] baseline) {
    if (variant.length != baseline.length) {
      throw new IllegalArgumentException("every run needs its pair");
    }
    double[] logs = new double[variant.length];
    Arrays.setAll(logs, round -> Math.log(variant[round] / baseline[round]));
    return logs;
  }

  private static Ratio around(double[] logs, double variance, int degreesOfFreedom) {
    double mean = StatUtils.mean(logs);
    double margin =
        degreesOfFreedom < 1
            ? Double.NaN
            : new TDistribution(degreesOfFreedom).inverseCumulativeProbability(0.975)
                * Math.sqrt(variance / logs.length);
    return new Ratio(Math.exp(mean), Math.exp(mean - margin), Math.exp(mean + margin));
  }
}
