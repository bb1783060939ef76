package dev.erebus.bench.run;

import java.io.IOException;

/** A timed run: a warm-up from the first tuple on, and then at most so many seconds. */
public record Timing(double warmUp, double seconds) {
  /** Something to do to a running job before its warm-up. */
  @FunctionalInterface
  public interface Preparation {
    void apply(JobProcess process) throws IOException, InterruptedException;
  }

  public static Timing untilEnd(double warmUp) {
    return new Timing(warmUp, Double.POSITIVE_INFINITY);
  }

  public Timed of(Job job) {
    return of(job, process -> {});
  }

  public Timed of(Job job, Preparation preparation) {
    return new Timed(this, job, preparation);
  }
}
