package dev.erebus.internal.runtime;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells how one operator subtask stands. The worker's thread reads it, so it costs the task nothing
 * and works while the task is stuck.
 */
public final class Monitor implements Member {
  private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);
  private static final int SAMPLES_UNTIL_QUIET = 3;

  private final Map<String, Object> vitals = new HashMap<>();
  private final Supplier<Map<String, Object>> readings;
  private final Environment environment;
  private @Nullable Map<String, Object> lastReadings;
  private volatile @Nullable Worker worker;
  private volatile boolean isClosed;
  private boolean hasLastSample;
  private long unchangedSamples;

  private Monitor(int operator, Environment environment, Supplier<Map<String, Object>> readings) {
    this.readings = readings;
    this.environment = environment;
    TaskInfo task = environment.getTaskInfo();
    long now = System.currentTimeMillis();
    vitals.put("operator", operator);
    vitals.put("subtask", task.getIndexOfThisSubtask());
    vitals.put("parallelism", task.getNumberOfParallelSubtasks());
    vitals.put("attempt", task.getAttemptNumber());
    vitals.put("started_at", now);
    vitals.put("finished_before", environment.getTaskStateManager().isTaskDeployedAsFinished());
    vitals.put("deployment", Deployments.describe(environment, now));
  }

  /** Starts to sample an operator's readings. It keeps the worker running until it is closed. */
  public static Monitor start(
      Watch watch, StreamTask<?, ?> task, Supplier<Map<String, Object>> readings) {
    Monitor monitor = new Monitor(watch.operator, task.getEnvironment(), readings);
    monitor.worker = Worker.join(watch.run, task.getEnvironment(), monitor);
    return monitor;
  }

  /** The last of a task's members to close waits, within bounds, for its last words. */
  public void close() {
    requireNonNull(worker).monitors.end(this);
    worker.leave(environment, this);
  }

  void end() {
    isClosed = true;
  }

  /** Whether it runs, and nothing has changed in its last few samples. */
  boolean isQuiet() {
    return !isClosed && unchangedSamples >= SAMPLES_UNTIL_QUIET;
  }

  boolean hasLastSample() {
    return hasLastSample;
  }

  /** A new sample, or null if nothing has changed since the last one. */
  @Nullable Map<String, Object> sample() {
    hasLastSample = isClosed;
    Map<String, Object> read = lastReadings == null ? Map.of() : lastReadings;
    try {
      read = readings.get();
    } catch (RuntimeException | LinkageError e) {
      // The task may be changing what is read, so the last readings stand until the next try.
      LOG.debug("Erebus could not read an operator's current readings", e);
    }
    if (read.equals(lastReadings) && !hasLastSample) {
      unchangedSamples++;
      return null;
    }
    unchangedSamples = 0;
    lastReadings = read;
    vitals.putAll(read);
    vitals.put("ended", hasLastSample);
    return vitals;
  }

  @Override
  public boolean isFlushed(Worker owner) {
    return hasLastSample;
  }
}
