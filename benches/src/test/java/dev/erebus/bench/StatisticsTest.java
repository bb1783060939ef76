package dev.erebus.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.erebus.bench.run.Measure;
import dev.erebus.bench.run.Pauses;
import dev.erebus.bench.run.Run;
import dev.erebus.bench.run.Sample;
import dev.erebus.bench.run.Timeline;
import dev.erebus.bench.stats.Ratio;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class StatisticsTest {
  /** Slow for a second, then at 100 tuples a second, and done half way to the fifth sample. */
  private final Timeline timeline =
      new Timeline(
          List.of(
              new Sample(0, 1, 0, 0),
              new Sample(1, 10, 900, 0),
              new Sample(2, 110, 1400, 0),
              new Sample(3, 210, 1900, 0),
              new Sample(4, 260, 2500, 0),
              new Sample(5, 260, 9000, 0)));

  @Test
  void pairedIntervalIsStudentsOnLogRatios() {
    Ratio ratio = Ratio.paired(exp(1.1, 5.2, 9.3), exp(1, 5, 9));
    double margin = 4.302653 * 0.1 / Math.sqrt(3);
    assertThat(Math.log(ratio.value())).isCloseTo(0.2, within(1e-9));
    assertThat(Math.log(ratio.low())).isCloseTo(0.2 - margin, within(1e-6));
    assertThat(Math.log(ratio.high())).isCloseTo(0.2 + margin, within(1e-6));
  }

  @Test
  void onePairHasNoInterval() {
    Ratio ratio = Ratio.paired(new double[] {3}, new double[] {4});
    assertThat(ratio.value()).isCloseTo(0.75, within(1e-9));
    assertThat(ratio.low()).isNaN();
  }

  @Test
  void pooledIntervalUsesTheResidualMeanSquare() {
    // The residuals are 0.1, -0.1; -0.1, 0.1; 0, 0: a mean square of 0.02 on 2 degrees of freedom.
    double[][] all = {exp(0.1, 0.9), exp(1.9, 3.1), exp(5, 6)};
    Ratio ratio = Ratio.pooled(all[1], all[0], all);
    assertThat(Math.log(ratio.high())).isCloseTo(2 + 4.302653 * Math.sqrt(0.02), within(1e-6));
  }

  @Test
  void warmUpAndTheTimeAfterTheInputAreLeftOut() {
    Run run = timeline.measure(1, 99);
    assertThat(run.get(Measure.THROUGHPUT)).isEqualTo(100);
    assertThat(run.get(Measure.CPU_NS_PER_TUPLE)).isEqualTo(5);
    assertThat(timeline.tuplesAt(1.5)).isEqualTo(60);
  }

  @Test
  void jobThatEndsWithinItsWarmUpIsRefused() {
    assertThatThrownBy(() -> timeline.measure(3.5, 99)).hasMessageContaining("too short");
  }

  private static double[] exp(double... logs) {
    return DoubleStream.of(logs).map(Math::exp).toArray();
  }

  @Test
  void aPausedJvmsClockStandsStill() {
    Pauses pauses = new Pauses();
    pauses.begin(10);
    pauses.end(14);
    pauses.begin(15);
    assertThat(DoubleStream.of(9, 12, 14.5, 99).map(pauses::without))
        .containsExactly(9.0, 10.0, 10.5, 11.0);
  }
}
