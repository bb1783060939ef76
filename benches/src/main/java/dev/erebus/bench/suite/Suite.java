package dev.erebus.bench.suite;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.bench.run.BenchException;
import dev.erebus.bench.run.Channel;
import dev.erebus.bench.run.Job;
import dev.erebus.bench.run.JobProcess;
import dev.erebus.bench.run.Progress;
import dev.erebus.bench.run.Rounds;
import dev.erebus.bench.run.Timed;
import dev.erebus.bench.run.Timing;
import dev.erebus.bench.run.Trial;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What was chosen on the command line, and what the sections share. */
record Suite(
    Examples examples,
    Results results,
    Progress progress,
    Timing timing,
    int rounds,
    List<Query> queries,
    List<String> predicates,
    List<String> reuse) {
  static final String NO_PREDICATE = "none";

  /** For estimates: from starting a JVM to its first tuple. */
  static final double START_SECONDS = 2;

  private static final double LONGEST_FILL_SECONDS = 120;

  double secondsFor(int runs) {
    return runs * (START_SECONDS + timing.warmUp() + timing.seconds());
  }

  /** A map to add variants to, holding NI. */
  Map<String, Timed> trialsAgainst(Job job) {
    Map<String, Timed> trials = new LinkedHashMap<>();
    trials.put(Rounds.NI, timing.of(job.withoutErebus()));
    return trials;
  }

  /** The job with one of its predicates, or with {@link #NO_PREDICATE}. */
  static Job asking(Job job, String predicate) {
    return predicate.equals(NO_PREDICATE) ? job : job.withArguments("--predicate", predicate);
  }

  /** The worst case: every explanation is written. */
  static Job unlimited(Job job) {
    return job.with("erebus.ask-limit", "all");
  }

  Job endless(Query query, String reuse) {
    Job job = examples.endless(query);
    return reuse.equals("on") ? job.withArguments("--object-reuse") : job;
  }

  Rounds measure(String title, Map<String, Timed> trials) throws IOException, InterruptedException {
    return Rounds.inTurns(title, trials, rounds, progress);
  }

  /** For runs that a pause would spoil. */
  Rounds measureAlone(String title, Map<String, ? extends Trial> trials)
      throws IOException, InterruptedException {
    return Rounds.run(title, trials, rounds, progress);
  }

  String method() {
    return "Rounds: "
        + rounds
        + ", of "
        + timing.seconds()
        + " s after "
        + timing.warmUp()
        + " s of warm-up.";
  }

  /** The text of a query's P1, from a job that is started with it. */
  String firstPredicate(Query query) throws IOException, InterruptedException {
    try (JobProcess process =
        JobProcess.timed(examples.endless(query).withArguments("--predicate", "P1"))) {
      process.awaitFirstTuple();
      process.awaitEnd(1);
      return process.channel().erebus("show", Channel.STARTUP).required("predicate").asText();
    }
  }

  /** Memory is full, or has moved to the archive, once it holds clearly less than was recorded. */
  static void awaitFullHistory(JobProcess process) throws IOException, InterruptedException {
    double deadline = JobProcess.now() + LONGEST_FILL_SECONDS;
    while (!process.awaitEnd(0.5) && JobProcess.now() < deadline) {
      JsonNode status = process.channel().status();
      if (status.required("history_tuples").asLong()
          < 0.95 * status.required("recorded").asLong()) {
        return;
      }
    }
    throw new BenchException("history did not fill within " + LONGEST_FILL_SECONDS + " s");
  }
}
