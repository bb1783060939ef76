package dev.erebus.bench.run;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** A job that is warmed up and then measured, either alone or in {@link Turns} with others. */
public record Timed(Timing timing, Job job, Timing.Preparation preparation) implements Trial {
  /** Lets the sample that closes the window be written. */
  private static final double GRACE_SECONDS = 0.15;

  @Override
  public Run run() throws IOException, InterruptedException {
    try (JobProcess process = JobProcess.timed(job)) {
      process.awaitFirstTuple();
      preparation.apply(process);
      double start = JobProcess.now();
      process.awaitEnd(seconds());
      process.halt();
      return measure(process, start, DoubleUnaryOperator.identity());
    }
  }

  /** How long it runs after its preparation. */
  double seconds() {
    return timing.warmUp() + timing.seconds() + GRACE_SECONDS;
  }

  /** {@code clock} takes the time that the job was paused out of the wall clock. */
  Run measure(JobProcess halted, double start, DoubleUnaryOperator clock)
      throws IOException, InterruptedException {
    Timeline timeline = halted.timeline().by(clock);
    Run run =
        timeline.measure(clock.applyAsDouble(start) + timing.warmUp(), Double.POSITIVE_INFINITY);
    if (job.hasErebus()) {
      halted.requireErebusOn();
      addErebusCounts(
          run.measures(), halted.channel(), time -> timeline.tuplesAt(clock.applyAsDouble(time)));
    }
    return run;
  }

  /**
   * Erebus reports its totals about once a second. Each is divided by the sources' total at the
   * time when it was written, and that share is scaled by the measured throughput.
   */
  private static void addErebusCounts(
      Map<Measure, Double> measures, Channel channel, DoubleUnaryOperator tuplesAt)
      throws IOException, InterruptedException {
    double throughput = measures.get(Measure.THROUGHPUT);
    JsonNode status = channel.status();
    double intercepted =
        status.required("recorded").asDouble()
            / tuplesAt.applyAsDouble(channel.lastWrite("status"));
    measures.put(Measure.INTERCEPTED_PER_TUPLE, intercepted);
    measures.put(Measure.INTERCEPTION_RATE, intercepted * throughput);
    measures.put(Measure.HISTORY_TUPLES, status.required("history_tuples").asDouble());
    measures.put(Measure.HISTORY_BYTES, status.required("history_bytes").asDouble());

    double reported = channel.lastWrite("answers/" + Channel.STARTUP + "/reports");
    if (!Double.isNaN(reported)) {
      JsonNode answer = channel.erebus("show", Channel.STARTUP, "--timeout", "1ms");
      measures.put(
          Measure.EXPLANATION_RATE,
          Channel.total(answer, "count") / tuplesAt.applyAsDouble(reported) * throughput);
      measures.put(Measure.DROPPED, (double) Channel.total(answer, "dropped"));
    }
  }
}
