package dev.erebus.bench.run;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** Whether each sink receives the same tuples with and without Erebus, in untimed runs. */
public record OutputCheck(Map<String, Outcome> sinks, List<String> findings) {
  /** What was found for one sink. */
  public enum Outcome {
    SAME,
    DIFFERENT,
    NON_DETERMINISTIC
  }

  public static OutputCheck skipped(String why) {
    return new OutputCheck(Map.of(), List.of("Output not checked: " + why + "."));
  }

  public static OutputCheck of(Job job, double timeout) throws IOException, InterruptedException {
    Optional<Map<String, String>> ni = digests(job.withoutErebus(), timeout);
    if (ni.isEmpty()) {
      return skipped(
          "the job is unbounded, or takes more than " + timeout + " s (--check-timeout)");
    }
    Optional<Map<String, String>> eb = digests(job.withErebus(), timeout);
    if (eb.isEmpty()) {
      return skipped("the job ended without Erebus, but with it not within " + timeout + " s");
    }
    // A difference is Erebus's only if the job agrees with itself.
    Optional<Map<String, String>> again =
        ni.equals(eb) ? ni : digests(job.withoutErebus(), timeout);
    return again.isEmpty()
        ? skipped(
            "it differed, but a second run without Erebus did not end within " + timeout + " s")
        : judge(ni.get(), eb.get(), again.get());
  }

  public boolean differs() {
    return sinks.containsValue(Outcome.DIFFERENT);
  }

  private static OutputCheck judge(
      Map<String, String> ni, Map<String, String> eb, Map<String, String> again) {
    TreeSet<String> names = new TreeSet<>(ni.keySet());
    names.addAll(eb.keySet());
    if (names.isEmpty()) {
      return skipped("the job has no sink");
    }
    Map<String, Outcome> sinks = new TreeMap<>();
    for (String sink : names) {
      String digest = ni.getOrDefault(sink, "");
      Outcome ifUnequal =
          digest.equals(again.getOrDefault(sink, ""))
              ? Outcome.DIFFERENT
              : Outcome.NON_DETERMINISTIC;
      sinks.put(sink, digest.equals(eb.get(sink)) ? Outcome.SAME : ifUnequal);
    }
    return new OutputCheck(
        sinks,
        names.stream()
            .map(sink -> finding(sink, sinks.get(sink), count(ni, sink), count(eb, sink)))
            .toList());
  }

  private static String finding(String sink, Outcome outcome, long ni, long eb) {
    return switch (outcome) {
      case SAME -> String.format(Locale.ROOT, "Same output at %s: %,d tuples.", sink, ni);
      case DIFFERENT ->
          String.format(
              Locale.ROOT,
              "DIFFERENT output at %s: %,d tuples without Erebus and %,d with it, though two runs"
                  + " without it agree.",
              sink,
              ni,
              eb);
      case NON_DETERMINISTIC ->
          "Output at "
              + sink
              + " cannot be compared: the job is itself non-deterministic, as two runs without"
              + " Erebus differ.";
    };
  }

  private static long count(Map<String, String> digests, String sink) {
    return Long.parseLong(digests.getOrDefault(sink, "0").split(" ")[0]);
  }

  private static Optional<Map<String, String>> digests(Job job, double timeout)
      throws IOException, InterruptedException {
    try (JobProcess process = JobProcess.digesting(job)) {
      boolean hasEnded = process.awaitEnd(timeout);
      process.requireErebusOn();
      return hasEnded ? Optional.of(process.digests()) : Optional.empty();
    }
  }
}
