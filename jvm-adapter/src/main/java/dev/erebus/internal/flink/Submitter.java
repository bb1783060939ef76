package dev.erebus.internal.flink;

import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** What is done with the jobs of one environment, once their graphs have been caught. */
public interface Submitter {
  /**
   * Puts the probes in. A fault of ours leaves the operators as they were, and the job runs without
   * Erebus.
   *
   * @return what takes the probes out again
   * @throws IllegalArgumentException if a setting or declaration is wrong
   */
  Runnable instrument(StreamGraph graph, Supplier<StreamTypes> types, Configuration configuration);

  /**
   * The same for a job that a platform compiles, perhaps only to show its plan. A wrong or missing
   * setting therefore does not stop that, but switches Erebus off.
   *
   * @throws IllegalArgumentException after a dry run, since the job must not run
   */
  void instrumentPackaged(
      StreamGraph graph, Supplier<StreamTypes> types, Configuration configuration);

  /**
   * Writes the graph and returns true, if {@code erebus.dry-run} is set. Any fault is thrown, since
   * the job must not run.
   */
  boolean dryRun(StreamGraph graph, Supplier<StreamTypes> types, Configuration configuration);

  /** Says that the job goes on without Erebus, or throws if it was not meant to run at all. */
  void reportUnattached(Throwable cause, ReadableConfig configuration);

  /** As {@link #reportUnattached}, for a kind of job that Erebus has no way into. */
  void reportUnwatchable(String why, Configuration configuration);

  /** Says in the log and on standard error that Erebus is off. A user may be reading only one. */
  void reportOff(String why);
}
