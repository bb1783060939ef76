package dev.erebus.bench.run;

import dev.erebus.bench.stats.Ratio;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.math3.stat.StatUtils;

/** The runs of some variants of a job. Runs of the same round are pairs. */
public record Rounds(Map<String, List<Run>> runs) {
  public static final String NI = "NI";
  public static final String CONTROL = "NI again";

  /** Runs every trial once per round, in an order that rotates so that drift favours none. */
  public static Rounds run(
      String title, Map<String, ? extends Trial> trials, int rounds, Progress progress)
      throws IOException, InterruptedException {
    Rounds all = none(trials.keySet());
    List<String> order = new ArrayList<>(trials.keySet());
    for (int round = 1; round <= rounds; round++) {
      for (String variant : order) {
        all.add(variant, trials.get(variant).run(), title, rounds, progress);
      }
      Collections.rotate(order, Math.max(1, order.size() / rounds));
    }
    return all;
  }

  /** Runs the trials of each round side by side, in {@link Turns}. */
  public static Rounds inTurns(
      String title, Map<String, Timed> trials, int rounds, Progress progress)
      throws IOException, InterruptedException {
    Rounds all = none(trials.keySet());
    for (int round = 1; round <= rounds; round++) {
      progress.say("%s, round %d of %d: %d runs take turns", title, round, rounds, trials.size());
      Turns.play(trials).forEach((variant, run) -> all.add(variant, run, title, rounds, progress));
    }
    return all;
  }

  private static Rounds none(Set<String> variants) {
    Map<String, List<Run>> runs = new LinkedHashMap<>();
    variants.forEach(variant -> runs.put(variant, new ArrayList<>()));
    return new Rounds(runs);
  }

  private void add(String variant, Run run, String title, int rounds, Progress progress) {
    runs.get(variant).add(run);
    progress.say(
        "%s, round %d of %d: %-14s %,12.0f tuples/s %,9.1f ns of CPU each",
        title,
        runs.get(variant).size(),
        rounds,
        variant,
        run.get(Measure.THROUGHPUT),
        run.get(Measure.CPU_NS_PER_TUPLE));
  }

  public double[] values(String variant, Measure measure) {
    return runs.get(variant).stream().mapToDouble(run -> run.get(measure)).toArray();
  }

  public double mean(String variant, Measure measure) {
    return StatUtils.mean(values(variant, measure));
  }

  public Ratio ratio(String variant, String baseline, Measure measure) {
    return Ratio.paired(values(variant, measure), values(baseline, measure));
  }

  public double addedCpuNanosPerRecordedTuple(String variant) {
    return (mean(variant, Measure.CPU_NS_PER_TUPLE) - mean(NI, Measure.CPU_NS_PER_TUPLE))
        / mean(variant, Measure.INTERCEPTED_PER_TUPLE);
  }

  /** All but NI. */
  public List<String> variants() {
    return runs.keySet().stream().filter(variant -> !variant.equals(NI)).toList();
  }

  /** Each variant's ratios to NI. */
  public Map<String, Map<Measure, Ratio>> ratios() {
    Map<String, Map<Measure, Ratio>> all = new LinkedHashMap<>();
    for (String variant : variants()) {
      Map<Measure, Ratio> ratios = new LinkedHashMap<>();
      runs.get(NI)
          .get(0)
          .measures()
          .keySet()
          .forEach(measure -> ratios.put(measure, ratio(variant, NI, measure)));
      all.put(variant, ratios);
    }
    return all;
  }
}
