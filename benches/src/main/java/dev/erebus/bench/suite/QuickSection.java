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

/** Throughput and added CPU time with default settings, in one round, for summary.json. */
final class QuickSection implements Section {
  private static final int PARTS = 5;

  /** {@code addedNs} is CPU time for each recorded tuple. */
  record Entry(
      String query,
      String predicate,
      boolean reuse,
      double throughputRatio,
      double low,
      double high,
      double addedNs) {}

  @Override
  public double expectedSeconds(Suite suite) {
    int variants =
        suite.reuse().stream().mapToInt(reuse -> 1 + predicates(suite, reuse).size()).sum();
    return suite.secondsFor(suite.queries().size() * suite.rounds() * variants);
  }

  private static List<String> predicates(Suite suite, String reuse) {
    return suite.predicates().stream()
        .filter(name -> reuse.equals("off") || !List.of("F", "T").contains(name))
        .toList();
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    Figure figure =
        Figure.titled(
            "Quick summary",
            suite.method(),
            "An interval comes from the "
                + PARTS
                + " parts of each run, so with one round it leaves out how JVMs differ.");
    Table table =
        Table.headed(
            "query",
            "predicate",
            "throughput against NI (95% interval)",
            "added CPU ns/recorded tuple");
    Plot plot = Plot.of("Throughput against NI", "predicate");
    List<Entry> summary = new ArrayList<>();
    for (String reuse : suite.reuse()) {
      for (Query query : suite.queries()) {
        String name = query + ", reuse " + reuse;
        Job job = suite.endless(query, reuse);
        Map<String, Timed> trials = suite.trialsAgainst(job);
        predicates(suite, reuse)
            .forEach(it -> trials.put(it, suite.timing().of(Suite.asking(job, it))));
        Rounds rounds = suite.measure(name, trials);
        for (String predicate : rounds.variants()) {
          Ratio ratio = throughputRatio(rounds, predicate);
          double added = rounds.addedCpuNanosPerRecordedTuple(predicate);
          table.add(name, predicate, ratio, added);
          plot.add(name, predicate, ratio);
          summary.add(
              new Entry(
                  query.name(),
                  predicate,
                  reuse.equals("on"),
                  ratio.value(),
                  ratio.low(),
                  ratio.high(),
                  added));
        }
        figure.data().put(name, rounds.runs());
      }
    }
    figure.tables().add(table);
    figure.plots().add(plot);
    Json.MAPPER.writeValue(suite.results().folder().resolve("summary.json").toFile(), summary);
    suite.results().save("0-quick", figure);
  }

  private static Ratio throughputRatio(Rounds rounds, String variant) {
    double[][] all =
        rounds.runs().keySet().stream()
            .map(each -> throughputByPart(rounds, each))
            .toArray(double[][]::new);
    return Ratio.pooled(
        throughputByPart(rounds, variant), throughputByPart(rounds, Rounds.NI), all);
  }

  private static double[] throughputByPart(Rounds rounds, String variant) {
    return rounds.runs().get(variant).stream()
        .flatMapToDouble(run -> run.throughputByPart(PARTS))
        .toArray();
  }
}
