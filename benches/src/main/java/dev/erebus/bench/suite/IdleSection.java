package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.run.Scratch;
import dev.erebus.bench.stats.Ratio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.math3.stat.StatUtils;

/** What a wide job with nothing to do costs, and how long it takes to end. */
final class IdleSection implements Section {
  private static final int NI = 0;
  private static final int EB = 1;

  @Override
  public double expectedSeconds(Suite suite) {
    return 2 * 20.0 * suite.rounds();
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    double[][] percent = new double[2][suite.rounds()];
    double[][] seconds = new double[2][suite.rounds()];
    for (int round = 0; round < suite.rounds(); round++) {
      for (int turn = 0; turn < 2; turn++) {
        int variant = (round + turn) % 2;
        String[] figures = idle(variant == EB).split(" ");
        percent[variant][round] = 100 * Double.parseDouble(figures[0]);
        seconds[variant][round] = Double.parseDouble(figures[1]);
      }
    }
    Table table = Table.headed("", "NI", "EB", "EB against NI");
    add(table, "% of a core while idle", percent);
    add(table, "seconds to finish", seconds);
    Figure figure =
        Figure.titled(
            "An idle job of 20 filters at parallelism 32",
            "The CPU time of its whole JVM over 10 s, from 3 s after its last tuple.");
    figure.tables().add(table);
    suite.results().save("8-idle", figure);
  }

  private static void add(Table table, String what, double[][] measured) {
    table.add(
        what,
        StatUtils.mean(measured[NI]),
        StatUtils.mean(measured[EB]),
        Ratio.paired(measured[EB], measured[NI]));
  }

  private static String idle(boolean withErebus) throws IOException, InterruptedException {
    try (Scratch scratch = new Scratch()) {
      Path file = scratch.resolve("figures");
      Tools.java(
          "-Derebus.enabled=" + withErebus,
          "-Derebus.channel=" + scratch.resolve("channel"),
          "-Djava.io.tmpdir=" + file.getParent(),
          "dev.erebus.bench.idle.IdleJob",
          file.toString());
      return Files.readString(file);
    }
  }
}
