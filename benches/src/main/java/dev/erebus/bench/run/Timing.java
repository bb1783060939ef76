package dev.erebus.bench.run;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Map;

/** A timed run: a warm-up from the first tuple on, and then at most so many seconds. */
public record Timing(double warmUp, double seconds) {
  /** Lets the sample that closes the window be written. */
  private static final double GRACE_SECONDS = 0.15;

  /** Something to do to a running job before its warm-up. */
  @FunctionalInterface
  public interface Preparation {
    void apply(JobProcess process) throws IOException, InterruptedException;
  }

  public static Timing untilEnd(double warmUp) {
    return new Timing(warmUp, Double.POSITIVE_INFINITY);
  }

  public Trial of(Job job) {
    return of(job, process -> {});
  }

  public Trial of(Job job, Preparation preparation) {
    return () -> {
      try (JobProcess process = JobProcess.timed(job)) {
        process.awaitFirstTuple();
        preparation.apply(process);
        double from = JobProcess.now() + warmUp;
        process.awaitEnd(warmUp + seconds + GRACE_SECONDS);
        process.halt();
        Run run = process.timeline().measure(from, Double.POSITIVE_INFINITY);
        if (job.hasErebus()) {
          process.requireErebusOn();
          addErebusCounts(run.measures(), process.channel(), process.timeline());
        }
        return run;
      }
    };
  }

  /**
   * Erebus reports its totals about once a second. Each is divided by the sources' total at the
   * time when it was written, and that share is scaled by the measured throughput.
   */
  private static void addErebusCounts(
      Map<Measure, Double> measures, Channel channel, Timeline timeline)
      throws IOException, InterruptedException {
    double throughput = measures.get(Measure.THROUGHPUT);
    JsonNode status = channel.status();
    double intercepted =
        status.required("recorded").asDouble() / timeline.tuplesAt(channel.lastWrite("status"));
    measures.put(Measure.INTERCEPTED_PER_TUPLE, intercepted);
    measures.put(Measure.INTERCEPTION_RATE, intercepted * throughput);
    measures.put(Measure.HISTORY_TUPLES, status.required("history_tuples").asDouble());
    measures.put(Measure.HISTORY_BYTES, status.required("history_bytes").asDouble());

    double reported = channel.lastWrite("answers/" + Channel.STARTUP + "/reports");
    if (!Double.isNaN(reported)) {
      JsonNode answer = channel.erebus("show", Channel.STARTUP);
      measures.put(
          Measure.EXPLANATION_RATE,
          Channel.total(answer, "count") / timeline.tuplesAt(reported) * throughput);
      measures.put(Measure.DROPPED, (double) Channel.total(answer, "dropped"));
    }
  }
}
