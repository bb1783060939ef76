package dev.erebus.bench.suite;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.bench.report.Figure;
import dev.erebus.bench.report.Plot;
import dev.erebus.bench.report.Table;
import dev.erebus.bench.report.Views;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.Json;
import dev.erebus.bench.run.Measure;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Run;
import dev.erebus.bench.run.Scratch;
import dev.erebus.bench.run.Timing;
import dev.erebus.bench.run.Trial;
import dev.erebus.bench.stats.Ratio;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Latency with P1 and P2, at a fixed rate well below what NI sustains. */
final class LatencySection implements Section {
  private static final double LOAD = 0.4;

  /** The examples leave out the first 40% of a run, in which a cold JVM falls behind. */
  private static final double RUN_IN_WARM_UPS = 1.5;

  @Override
  public double expectedSeconds(Suite suite) {
    return suite.queries().size()
        * (suite.secondsFor(1) + 3 * suite.rounds() * (Suite.START_SECONDS + seconds(suite)));
  }

  @Override
  public void run(Suite suite) throws IOException, InterruptedException {
    for (Query query : suite.queries()) {
      Run saturated = suite.timing().of(suite.examples().endless(query).withoutErebus()).run();
      long rate = Math.round(LOAD * saturated.get(Measure.THROUGHPUT));
      Job job =
          suite
              .examples()
              .of(query, Math.round(rate * seconds(suite)))
              .withArguments("--rate", rate);
      Map<String, Trial> trials = new LinkedHashMap<>();
      trials.put(Rounds.NI, () -> withLatency(job.withoutErebus()));
      for (String predicate : List.of("P1", "P2")) {
        trials.put(predicate, () -> withLatency(job.withArguments("--predicate", predicate)));
      }
      Rounds rounds = suite.measureAlone(query + " latency", trials);

      Table table =
          Table.headed(
              query,
              "source tuples/s",
              "median, ms",
              "p99, ms",
              "median against NI",
              "p99 against NI");
      Plot plot = Plot.of("Latency against NI", "predicate");
      for (String variant : trials.keySet()) {
        Ratio median = rounds.ratio(variant, Rounds.NI, Measure.LATENCY_P50_MS);
        Ratio tail = rounds.ratio(variant, Rounds.NI, Measure.LATENCY_P99_MS);
        table.add(
            variant,
            rounds.mean(variant, Measure.THROUGHPUT),
            rounds.mean(variant, Measure.LATENCY_P50_MS),
            rounds.mean(variant, Measure.LATENCY_P99_MS),
            median,
            tail);
        plot.add("median", variant, median);
        plot.add("p99", variant, tail);
      }
      Figure figure =
          Figure.titled(
              query + ", latency",
              "Rounds: "
                  + suite.rounds()
                  + ", of "
                  + seconds(suite)
                  + " s at "
                  + rate
                  + " tuples/s, 40% of NI's throughput.");
      figure.tables().add(table);
      figure.plots().addAll(List.of(plot, Views.throughputOverTime(rounds)));
      Views.keep(figure, query.name(), rounds);
      suite.results().save("2-latency-" + query.ordinal() + "-" + query, figure);
    }
  }

  private static double seconds(Suite suite) {
    return RUN_IN_WARM_UPS * suite.timing().warmUp() + suite.timing().seconds();
  }

  private static Run withLatency(Job job) throws IOException, InterruptedException {
    try (Scratch scratch = new Scratch()) {
      Path file = scratch.resolve("latency.json");
      Run run = Timing.untilEnd(0).of(job.withArguments("--latency", file)).run();
      JsonNode latency = Json.MAPPER.readTree(file.toFile());
      if (latency.path("results").asLong() > 0) {
        run.measures().put(Measure.LATENCY_P50_MS, latency.required("p50_ms").asDouble());
        run.measures().put(Measure.LATENCY_P99_MS, latency.required("p99_ms").asDouble());
      }
      return run;
    }
  }
}
