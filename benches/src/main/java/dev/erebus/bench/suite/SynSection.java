package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Timed;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Figure 12: SYN by the shares of tuples pruned and of those explained. */
final class SynSection implements Section {
  private static final List<Integer> PRUNED = List.of(25, 75, 99);
  private static final List<Integer> MATCHED = List.of(1, 25, 50, 75, 99);

  @Override
  public double expectedSeconds(Suite suite) {
    return suite.secondsFor(suite.rounds() * PRUNED.size() * (1 + MATCHED.size()));
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    for (int pruned : PRUNED) {
      Job job =
          Suite.unlimited(suite.examples().endless(Query.SYN)).withArguments("--pruned", pruned);
      Map<String, Timed> trials = suite.trialsAgainst(job);
      MATCHED.forEach(
          matched ->
              trials.put(
                  matched + "% matched",
                  suite.timing().of(job.withArguments("--predicate", "P1", "--matched", matched))));
      String name = "SYN, " + pruned + "% pruned";
      Rounds rounds = suite.measure(name, trials);
      Figure figure = Figure.titled(name + " (Figure 12)", suite.method());
      Views.addComparison(figure, name, rounds);
      figure.plots().add(Views.ratios(rounds));
      suite.results().save("5-syn-" + pruned, figure);
    }
  }
}
