package dev.erebus.bench.report;

import static dev.erebus.bench.run.Rounds.NI;

import dev.erebus.bench.run.Measure;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Sample;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.DoubleStream;

/** The tables and plots that any comparison with NI has. */
public final class Views {

  private static final int SAMPLES_PER_POINT = 3;

  private Views() {}

  /** Adds the ratios and the means, and keeps the runs under that name. */
  public static void addComparison(Figure figure, String name, Rounds rounds) {
    Table ratios =
        Table.headed(
            name + ", against NI (95% interval)",
            "throughput",
            "CPU per tuple",
            "peak memory",
            "added CPU ns/recorded tuple");
    for (String variant : rounds.variants()) {
      ratios.add(
          variant,
          rounds.ratio(variant, NI, Measure.THROUGHPUT),
          rounds.ratio(variant, NI, Measure.CPU_NS_PER_TUPLE),
          rounds.ratio(variant, NI, Measure.PEAK_MEMORY_MB),
          rounds.addedCpuNanosPerRecordedTuple(variant));
    }
    Table means =
        Table.headed(
            name + ", means",
            Measure.THROUGHPUT.heading,
            Measure.CPU_NS_PER_TUPLE.heading,
            Measure.PEAK_MEMORY_MB.heading,
            Measure.INTERCEPTION_RATE.heading,
            Measure.EXPLANATION_RATE.heading,
            "dropped by a slow channel (most)");
    for (String variant : rounds.runs().keySet()) {
      means.add(
          variant,
          rounds.mean(variant, Measure.THROUGHPUT),
          rounds.mean(variant, Measure.CPU_NS_PER_TUPLE),
          rounds.mean(variant, Measure.PEAK_MEMORY_MB),
          rounds.mean(variant, Measure.INTERCEPTION_RATE),
          rounds.mean(variant, Measure.EXPLANATION_RATE),
          DoubleStream.of(rounds.values(variant, Measure.DROPPED)).max().orElseThrow());
    }
    figure.tables().addAll(List.of(ratios, means));
    keep(figure, name, rounds);
  }

  public static void keep(Figure figure, String name, Rounds rounds) {
    figure.data().put(name, Map.of("ratios", rounds.ratios(), "runs", rounds.runs()));
  }

  public static Plot ratios(Rounds rounds) {
    Plot plot = Plot.of("Against NI, with 95% intervals", "");
    for (String variant : rounds.variants()) {
      plot.add("throughput", variant, rounds.ratio(variant, NI, Measure.THROUGHPUT));
      plot.add("CPU per tuple", variant, rounds.ratio(variant, NI, Measure.CPU_NS_PER_TUPLE));
      plot.add("peak memory", variant, rounds.ratio(variant, NI, Measure.PEAK_MEMORY_MB));
    }
    return plot;
  }

  public static Plot throughputOverTime(Rounds rounds) {
    return overTime(
        "Source tuples/s",
        rounds,
        (from, to) -> (to.tuples() - from.tuples()) / (to.time() - from.time()));
  }

  public static Plot coresOverTime(Rounds rounds) {
    return overTime(
        "Cores busy",
        rounds,
        (from, to) -> (to.cpuNanos() - from.cpuNanos()) / 1e9 / (to.time() - from.time()));
  }

  public static Plot memoryOverTime(Rounds rounds) {
    return overTime("Peak memory so far, MB", rounds, (from, to) -> to.peakResidentBytes() / 1e6);
  }

  private static Plot overTime(
      String title, Rounds rounds, ToDoubleBiFunction<Sample, Sample> between) {
    Plot plot = Plot.of(title + ", first round", "seconds since the first tuple, warm-up included");
    rounds
        .runs()
        .forEach(
            (variant, runs) -> {
              List<Sample> samples = runs.get(0).samples();
              for (int at = SAMPLES_PER_POINT; at < samples.size(); at += SAMPLES_PER_POINT) {
                Sample to = samples.get(at);
                plot.add(
                    variant,
                    to.time() - samples.get(0).time(),
                    between.applyAsDouble(samples.get(at - SAMPLES_PER_POINT), to));
              }
            });
    return plot;
  }

  public static String machine() {
    return System.getProperty("os.name")
        + " on "
        + System.getProperty("os.arch")
        + ", "
        + Runtime.getRuntime().availableProcessors()
        + " cores, Java "
        + System.getProperty("java.version");
  }
}
