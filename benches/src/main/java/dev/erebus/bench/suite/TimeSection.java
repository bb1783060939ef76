package dev.erebus.bench.suite;

import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Plot;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.Channel;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.JobProcess;
import dev.erebus.bench.run.Measure;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Run;
import dev.erebus.bench.run.Timeline;
import dev.erebus.bench.run.Timing;
import dev.erebus.bench.run.Trial;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Figure 6: SGA over time, with P1 asked by the command part way. */
final class TimeSection implements Section {
  private static final int SECONDS_BEFORE = 9;
  private static final int SECONDS_AFTER = 6;

  @Override
  public double expectedSeconds(Suite suite) {
    return suite.secondsFor(1) + 2 * (Suite.START_SECONDS + SECONDS_BEFORE + SECONDS_AFTER);
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    String predicate = suite.firstPredicate(Query.SGA);
    Job job = suite.examples().endless(Query.SGA);
    Plot totals = Plot.of("EB's totals", "seconds since the first tuple");
    Map<String, Trial> trials = new LinkedHashMap<>();
    trials.put(Rounds.NI, new Timing(0, SECONDS_BEFORE + SECONDS_AFTER).of(job.withoutErebus()));
    trials.put("EB", () -> askPartWay(job, predicate, totals));
    Rounds rounds = Rounds.run("SGA over time", trials, 1, suite.progress());

    Table table =
        Table.headed(
            "source tuples/s", "3 s before the question", "the first second", "after that");
    rounds
        .runs()
        .forEach(
            (variant, runs) -> {
              Run run = runs.get(0);
              table.add(
                  variant,
                  throughput(run, SECONDS_BEFORE - 3, SECONDS_BEFORE),
                  throughput(run, SECONDS_BEFORE, SECONDS_BEFORE + 1),
                  throughput(run, SECONDS_BEFORE + 1, SECONDS_BEFORE + SECONDS_AFTER));
            });
    Figure figure =
        Figure.titled(
            "SGA over time (Figure 6)",
            "One run each. After " + SECONDS_BEFORE + " s, EB is asked: " + predicate);
    figure.tables().add(table);
    figure
        .plots()
        .addAll(
            List.of(
                Views.throughputOverTime(rounds),
                Views.coresOverTime(rounds),
                Views.memoryOverTime(rounds),
                totals));
    Views.keep(figure, "SGA", rounds);
    suite.results().save("3-time", figure);
  }

  private static Run askPartWay(Job job, String predicate, Plot totals)
      throws IOException, InterruptedException {
    try (JobProcess process = JobProcess.timed(job)) {
      process.awaitFirstTuple();
      double start = JobProcess.now();
      Channel channel = process.channel();
      for (int second = 1; second <= SECONDS_BEFORE + SECONDS_AFTER; second++) {
        process.awaitEnd(start + second - JobProcess.now());
        if (second == SECONDS_BEFORE) {
          channel.erebus("ask", predicate, "--detach", "--limit", "all");
        }
        totals.add("intercepted", second, channel.status().required("recorded").asDouble());
        totals.add(
            "explanations",
            second,
            second > SECONDS_BEFORE ? Channel.total(channel.erebus("show"), "count") : 0);
      }
      process.requireErebusOn();
      return process.timeline().measure(start, Double.POSITIVE_INFINITY);
    }
  }

  private static double throughput(Run run, double from, double to) {
    double start = run.samples().get(0).time();
    return new Timeline(run.samples()).measure(start + from, start + to).get(Measure.THROUGHPUT);
  }
}
