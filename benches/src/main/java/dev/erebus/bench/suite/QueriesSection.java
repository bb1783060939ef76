package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.BenchException;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.OutputCheck;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Timed;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Figures 7 to 10: each query with each predicate, with object reuse off and on. */
final class QueriesSection implements Section {
  private static final double CHECK_TIMEOUT_SECONDS = 120;

  @Override
  public double expectedSeconds(Suite suite) {
    int timed = suite.reuse().size() * suite.rounds() * (3 + suite.predicates().size());
    return suite.secondsFor(suite.queries().size() * (timed + 2));
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    for (Query query : suite.queries()) {
      suite.progress().say("%s: checking the output", query);
      Job brief = suite.examples().of(query, query.shortInput).withArguments("--predicate", "T");
      OutputCheck check = OutputCheck.of(brief, CHECK_TIMEOUT_SECONDS);
      for (String reuse : suite.reuse()) {
        String name = query + ", reuse " + reuse;
        Map<String, Timed> trials = trials(suite, suite.endless(query, reuse), reuse.equals("on"));
        if (reuse.equals("off")) {
          trials.put(Rounds.CONTROL, trials.get(Rounds.NI));
        }
        Rounds rounds = suite.measure(name, trials);
        Figure figure =
            Figure.titled(
                query + ", object reuse " + reuse + " (Figure " + (7 + query.ordinal()) + ")",
                suite.method());
        figure.notes().addAll(check.findings());
        Views.addComparison(figure, name, rounds);
        figure.plots().addAll(List.of(Views.ratios(rounds), Views.throughputOverTime(rounds)));
        suite
            .results()
            .save("1-queries-" + query.ordinal() + "-" + query + "-reuse-" + reuse, figure);
      }
      if (check.differs()) {
        throw new BenchException(query + ": " + String.join(" ", check.findings()));
      }
    }
  }

  private static Map<String, Timed> trials(Suite suite, Job job, boolean withWorstCase) {
    Map<String, Timed> trials = suite.trialsAgainst(job);
    for (String predicate : suite.predicates()) {
      Job asked = Suite.asking(job, predicate);
      trials.put(predicate, suite.timing().of(asked));
      if (withWorstCase && predicate.startsWith("P")) {
        trials.put(predicate + ", all written", suite.timing().of(Suite.unlimited(asked)));
      }
    }
    return trials;
  }
}
