package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.Measure;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Run;
import dev.erebus.bench.run.Timed;
import dev.erebus.bench.run.Timing;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Figure 13: SYN at 99% pruned, by the number of tuples that memory holds, with no archive. */
final class HistorySection implements Section {
  private static final String LEAST = "least history";
  private static final List<Integer> MILLIONS = List.of(1, 10, 40);

  /** A SYN tuple's timestamp, id, tag and value, and a bit for its boolean. */
  private static final double RAW_BYTES =
      Long.BYTES + Long.BYTES + Integer.BYTES + Double.BYTES + 1.0 / Byte.SIZE;

  @Override
  public double expectedSeconds(Suite suite) {
    return 1.25 * suite.secondsFor(1 + suite.rounds() * (2 + MILLIONS.size()));
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    Job job =
        suite
            .examples()
            .endless(Query.SYN)
            .with("erebus.history.archive.enabled", "false")
            .withArguments("--pruned", 99, "--matched", 1, "--predicate", "P1");
    Run full = new Timing(0, 1).of(job, Suite::awaitFullHistory).run();
    double bytesPerTuple = full.get(Measure.HISTORY_BYTES) / full.get(Measure.HISTORY_TUPLES);
    Map<String, Timed> trials = suite.trialsAgainst(job);
    trials.put(LEAST, suite.timing().of(job.with("erebus.history.age", "0ms")));
    for (int millions : MILLIONS) {
      // A little more, since the cap also covers tuples that wait for the channel.
      long cap = Math.round(1.02 * millions * 1e6 * bytesPerTuple);
      trials.put(
          millions + " million",
          suite.timing().of(job.with("erebus.history.memory", cap + "b"), Suite::awaitFullHistory));
    }
    Rounds rounds = suite.measure("SYN history", trials);

    Table table =
        Table.headed(
            "history",
            "tuples held",
            "bytes",
            "against raw column bytes",
            "throughput against the least history");
    for (String variant : rounds.variants()) {
      double tuples = rounds.mean(variant, Measure.HISTORY_TUPLES);
      double bytes = rounds.mean(variant, Measure.HISTORY_BYTES);
      table.add(
          variant,
          tuples,
          bytes,
          bytes / (tuples * RAW_BYTES),
          rounds.ratio(variant, LEAST, Measure.THROUGHPUT));
    }
    Figure figure =
        Figure.titled(
            "SYN by the size of history (Figure 13)",
            suite.method(),
            "99% pruned, 1% matched. The warm-up starts once history is full.");
    figure.tables().add(table);
    Views.addComparison(figure, "SYN", rounds);
    figure.plots().add(Views.ratios(rounds));
    suite.results().save("6-history", figure);
  }
}
