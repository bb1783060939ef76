package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Plot;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.Measure;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Timed;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.commons.math3.stat.StatUtils;

/** Figure 14: MOV with P2, by parallelism. */
final class ParallelismSection implements Section {
  private static final List<Integer> LEVELS = List.of(1, 2);

  @Override
  public double expectedSeconds(Suite suite) {
    return suite.secondsFor(suite.rounds() * LEVELS.size() * 2);
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    Figure figure = Figure.titled("MOV by parallelism (Figure 14)", suite.method());
    Plot plot = Plot.of("Source tuples/s, mean and range", "parallelism");
    for (int level : LEVELS) {
      Job job = suite.examples().endless(Query.MOV).withArguments("--parallelism", level);
      Map<String, Timed> trials = suite.trialsAgainst(job);
      trials.put("P2", suite.timing().of(job.withArguments("--predicate", "P2")));
      Rounds rounds = suite.measure("MOV at parallelism " + level, trials);
      Views.addComparison(figure, "Parallelism " + level, rounds);
      for (String variant : trials.keySet()) {
        double[] values = rounds.values(variant, Measure.THROUGHPUT);
        plot.add(
            variant,
            String.valueOf(level),
            StatUtils.mean(values),
            StatUtils.min(values),
            StatUtils.max(values));
      }
    }
    figure.plots().add(plot);
    suite.results().save("7-parallelism", figure);
  }
}
