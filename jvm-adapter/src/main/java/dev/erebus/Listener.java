package dev.erebus;

import dev.erebus.internal.plan.Submissions;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.jspecify.annotations.Nullable;

/**
 * Attaches Erebus by a setting, with no change to a job's code or to its entry class.
 *
 * <pre>{@code
 * flink run -Dexecution.job-listeners=dev.erebus.Listener -Derebus.channel=/shared/erebus job.jar
 * }</pre>
 *
 * <p>The setting may stand in a whole cluster's configuration. A job there that names no channel
 * runs unwatched, and says so.
 */
public final class Listener implements JobListener {
  /** Attaches to the environment that Flink is configuring. Only Flink should call it. */
  public Listener() {
    Submissions.attachToCaller();
  }

  /** Does nothing, since it is too late to attach to a job that has been submitted. */
  @Override
  public void onJobSubmitted(@Nullable JobClient job, @Nullable Throwable failure) {}

  /** Does nothing. */
  @Override
  public void onJobExecuted(@Nullable JobExecutionResult result, @Nullable Throwable failure) {}
}
