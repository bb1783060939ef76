package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.JobProcess;
import dev.erebus.bench.run.Measure;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Timed;
import dev.erebus.bench.run.Timing;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Whether cost grows in proportion to the number of expectations, and to the input. */
final class ScalingSection implements Section {
  private static final List<Integer> EXPECTATIONS = List.of(1, 10, 100);
  private static final String PAUSED = "paused";
  private static final double SHORTER_INPUT_SECONDS = 0.8;

  @Override
  public double expectedSeconds(Suite suite) {
    double byInput = 4 * (Suite.START_SECONDS + 1) + 2 * 11 * SHORTER_INPUT_SECONDS;
    return suite.rounds() * (suite.secondsFor(4 + EXPECTATIONS.size()) + byInput);
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    byInput(suite, byExpectations(suite).mean(Rounds.NI, Measure.THROUGHPUT));
  }

  private static Rounds byExpectations(Suite suite) throws IOException, InterruptedException {
    Job job = asked(suite.examples().endless(Query.SYN)).with("erebus.overflow", "block");
    Map<String, Timed> trials = suite.trialsAgainst(job);
    EXPECTATIONS.forEach(
        count ->
            trials.put(
                count + " active",
                suite.timing().of(job, process -> askMore(process, count, "1000"))));
    trials.put(
        "100 active, all written",
        suite.timing().of(Suite.unlimited(job), process -> askMore(process, 100, "all")));
    trials.put(PAUSED, suite.timing().of(job, ScalingSection::pause));
    Rounds rounds = suite.measure("SYN expectations", trials);
    Figure figure =
        Figure.titled(
            "SYN by active expectations",
            suite.method(),
            "99% pruned. Each matches a different 1%. With erebus.overflow=block, so that no"
                + " evaluation is put off. Explanations are those of the first. A paused job"
                + " records nothing, so read its CPU time per source tuple.");
    Views.addComparison(figure, "SYN", rounds);
    figure.plots().add(Views.ratios(rounds));
    suite.results().save("8-scaling-expectations", figure);
    return rounds;
  }

  private static void awaitStatus(JobProcess process) throws IOException, InterruptedException {
    while (Double.isNaN(process.channel().lastWrite("status"))) {
      process.awaitEnd(0.05);
    }
  }

  private static void pause(JobProcess process) throws IOException, InterruptedException {
    awaitStatus(process);
    process.channel().erebus("pause");
  }

  /** P1 is {@code tag < 1}. */
  private static void askMore(JobProcess process, int total, String limit)
      throws IOException, InterruptedException {
    for (int tag = 1; tag < total; tag++) {
      awaitStatus(process);
      process.channel().erebus("ask", "tag = " + tag, "--detach", "--limit", limit);
    }
  }

  private static void byInput(Suite suite, double throughput)
      throws IOException, InterruptedException {
    Figure figure =
        Figure.titled(
            "SYN by the length of the input",
            "Rounds: "
                + suite.rounds()
                + ", of whole runs with no warm-up. 99% pruned, 1% matched.");
    for (int times : List.of(1, 10)) {
      long tuples = times * Math.round(SHORTER_INPUT_SECONDS * throughput);
      Job job = asked(suite.examples().of(Query.SYN, tuples));
      Map<String, Timed> trials = new LinkedHashMap<>();
      trials.put(Rounds.NI, Timing.untilEnd(0).of(job.withoutErebus()));
      trials.put("P1", Timing.untilEnd(0).of(job));
      Views.addComparison(
          figure, tuples + " tuples", suite.measureAlone("SYN, " + tuples + " tuples", trials));
    }
    suite.results().save("8-scaling-input", figure);
  }

  private static Job asked(Job job) {
    return job.withArguments("--pruned", 99, "--matched", 1, "--predicate", "P1");
  }
}
