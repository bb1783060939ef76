package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.stats.Ratio;
import java.io.IOException;
import java.util.List;
import org.apache.commons.math3.stat.StatUtils;

/** What a wide job with nothing to do costs, and how long it takes to end. */
final class IdleSection implements Section {
  private static final int NI = 0;
  private static final int EB = 1;

  /** In the order in which the job writes them. */
  private static final List<String> FIGURES =
      List.of(
          "% of a core, whole JVM",
          "% of a core, Java threads", "% of a core, Erebus's threads", "seconds to finish");

  @Override
  public double expectedSeconds(Suite suite) {
    return 2 * 38.0 * suite.rounds();
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    double[][][] measured = new double[FIGURES.size()][2][suite.rounds()];
    for (int round = 0; round < suite.rounds(); round++) {
      for (int turn = 0; turn < 2; turn++) {
        int variant = (round + turn) % 2;
        String[] figures = Tools.figuresOf("idle.IdleJob", "enabled=" + (variant == EB)).split(" ");
        for (int figure = 0; figure < FIGURES.size(); figure++) {
          measured[figure][variant][round] = Double.parseDouble(figures[figure]);
        }
      }
    }
    Table table = Table.headed("", "NI", "EB", "EB against NI");
    for (int figure = 0; figure < FIGURES.size(); figure++) {
      add(table, FIGURES.get(figure), measured[figure]);
    }
    Figure figure =
        Figure.titled(
            "An idle job of 20 filters at parallelism 32",
            "CPU time over 10 s, from 20 s after its last tuple.");
    figure.tables().add(table);
    suite.results().save("8-idle", figure);
  }

  private static void add(Table table, String what, double[][] measured) {
    table.add(
        what,
        StatUtils.mean(measured[NI]),
        StatUtils.mean(measured[EB]),
        StatUtils.min(measured[NI]) > 0 ? Ratio.paired(measured[EB], measured[NI]) : "");
  }
}
