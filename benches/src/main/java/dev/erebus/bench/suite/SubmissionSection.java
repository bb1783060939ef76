package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.stats.Ratio;
import java.io.IOException;
import java.util.List;
import org.apache.commons.math3.stat.StatUtils;

/** What reading the graph and the functions' code adds to submitting a job, in a cold JVM. */
final class SubmissionSection implements Section {
  private static final List<String> VARIANTS =
      List.of("enabled=false", "infer=false", "infer=true");

  @Override
  public double expectedSeconds(Suite suite) {
    return 4.0 * VARIANTS.size() * rounds(suite);
  }

  private static int rounds(Suite suite) {
    return 3 * suite.rounds();
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    double[][] seconds = new double[VARIANTS.size()][rounds(suite)];
    for (int round = 0; round < rounds(suite); round++) {
      for (int turn = 0; turn < VARIANTS.size(); turn++) {
        int variant = (round + turn) % VARIANTS.size();
        seconds[variant][round] =
            Double.parseDouble(Tools.figuresOf("submit.HundredOperators", VARIANTS.get(variant)));
      }
    }
    Table table = Table.headed("setting", "mean s", "added s", "against NI");
    for (int variant = 0; variant < VARIANTS.size(); variant++) {
      table.add(
          "erebus." + VARIANTS.get(variant),
          StatUtils.mean(seconds[variant]),
          StatUtils.meanDifference(seconds[variant], seconds[0]),
          Ratio.paired(seconds[variant], seconds[0]));
    }
    Figure figure =
        Figure.titled(
            "Submitting 100 operators",
            "From attach until executeAsync returns, which includes starting an embedded Flink.");
    figure.tables().add(table);
    suite.results().save("8-submission", figure);
  }
}
