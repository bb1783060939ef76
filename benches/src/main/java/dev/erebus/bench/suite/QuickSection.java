package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Plot;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.Json;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Timed;
import dev.erebus.bench.stats.Ratio;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Throughput alone, for summary.json. Five minutes allow one round that is properly warmed up. */
final class QuickSection implements Section {
  private static final List<String> PREDICATES = List.of("F", "P1", "P2", "T");
  private static final int PARTS = 5;

  record Entry(String query, String predicate, double throughputRatio, double low, double high) {}

  @Override
  public double expectedSeconds(Suite suite) {
    return suite.secondsFor(suite.queries().size() * suite.rounds() * (1 + PREDICATES.size()));
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    Figure figure =
        Figure.titled(
            "Quick summary, object reuse off",
            suite.method(),
            "An interval comes from the "
                + PARTS
                + " parts of each run, so with one round it leaves out how JVMs differ.");
    Table table = Table.headed("query", "predicate", "throughput against NI (95% interval)");
    Plot plot = Plot.of("Throughput against NI", "predicate");
    List<Entry> summary = new ArrayList<>();
    for (Query query : suite.queries()) {
      Job job = suite.examples().endless(query);
      Map<String, Timed> trials = suite.trialsAgainst(job);
      PREDICATES.forEach(
          predicate ->
              trials.put(
                  predicate, suite.timing().of(job.withArguments("--predicate", predicate))));
      Rounds rounds = suite.measure(query.name(), trials);
      double[][] all =
          trials.keySet().stream()
              .map(variant -> throughputByPart(rounds, variant))
              .toArray(double[][]::new);
      for (String predicate : PREDICATES) {
        Ratio ratio =
            Ratio.pooled(
                throughputByPart(rounds, predicate), throughputByPart(rounds, Rounds.NI), all);
        table.add(query, predicate, ratio);
        plot.add(query.name(), predicate, ratio);
        summary.add(new Entry(query.name(), predicate, ratio.value(), ratio.low(), ratio.high()));
      }
      figure.data().put(query.name(), rounds.runs());
    }
    figure.tables().add(table);
    figure.plots().add(plot);
    Json.MAPPER.writeValue(suite.results().folder().resolve("summary.json").toFile(), summary);
    suite.results().save("0-quick", figure);
  }

  private static double[] throughputByPart(Rounds rounds, String variant) {
    return rounds.runs().get(variant).stream()
        .flatMapToDouble(run -> run.throughputByPart(PARTS))
        .toArray();
  }
}
