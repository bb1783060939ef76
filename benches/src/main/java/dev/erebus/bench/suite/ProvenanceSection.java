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

/** EB+W: each query with provenance on, beside the same with it off. */
final class ProvenanceSection implements Section {
  private static final List<String> PREDICATES = List.of("P1", "P2");
  private static final double CHECK_TIMEOUT_SECONDS = 120;

  @Override
  public double expectedSeconds(Suite suite) {
    int timed = suite.rounds() * (1 + 2 * PREDICATES.size());
    return suite.secondsFor(suite.queries().size() * (timed + 2));
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    for (Query query : suite.queries()) {
      suite.progress().say("%s: checking the output with provenance", query);
      Job brief = suite.examples().of(query, query.shortInput);
      OutputCheck check = OutputCheck.of(withProvenance(brief), CHECK_TIMEOUT_SECONDS);
      Job job = suite.examples().endless(query);
      Map<String, Timed> trials = suite.trialsAgainst(job);
      for (String predicate : PREDICATES) {
        Job asked = job.withArguments("--predicate", predicate);
        trials.put("EB " + predicate, suite.timing().of(asked));
        trials.put("EB+W " + predicate, suite.timing().of(withProvenance(asked)));
      }
      String name = query + " with provenance";
      Rounds rounds = suite.measure(name, trials);
      Figure figure = Figure.titled(name, suite.method());
      figure.notes().addAll(check.findings());
      Views.addComparison(figure, name, rounds);
      figure.plots().add(Views.ratios(rounds));
      suite.results().save("1-why-" + query.ordinal() + "-" + query, figure);
      if (check.differs()) {
        throw new BenchException(name + ": " + String.join(" ", check.findings()));
      }
    }
  }

  private static Job withProvenance(Job job) {
    return job.with("erebus.provenance", "true");
  }
}
