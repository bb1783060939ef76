package dev.erebus.internal.flink;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.util.ExceptionUtils;

/** Stands for a job that was not submitted, as one that has finished and done nothing. */
public final class DryRun implements JobClient {
  private static final ThreadLocal<Boolean> IS_LAUNCHED = new ThreadLocal<>();

  private final JobID id = new JobID();

  private DryRun() {}

  /** A job's main method. */
  public interface Main {
    void run() throws Throwable;
  }

  /** Ends it where it executes a dry run, since what comes after takes the job to have run. */
  public static void launch(Main main) throws Throwable {
    IS_LAUNCHED.set(true);
    try {
      main.run();
    } catch (Throwable thrown) {
      if (ExceptionUtils.findThrowable(thrown, End.class).isEmpty()) {
        throw thrown;
      }
    } finally {
      IS_LAUNCHED.remove();
    }
  }

  /** What an executor would return. Without the launcher, nothing is there to end the method. */
  static CompletableFuture<JobClient> end() {
    if (IS_LAUNCHED.get() != null) {
      throw new End();
    }
    return completedFuture(new DryRun());
  }

  @Override
  public JobID getJobID() {
    return id;
  }

  @Override
  public CompletableFuture<JobStatus> getJobStatus() {
    return completedFuture(JobStatus.FINISHED);
  }

  @Override
  public CompletableFuture<Void> cancel() {
    return completedFuture(null);
  }

  @Override
  public CompletableFuture<String> stopWithSavepoint(
      boolean advanceToEndOfEventTime, String directory, SavepointFormatType format) {
    return triggerSavepoint(directory, format);
  }

  @Override
  public CompletableFuture<String> triggerSavepoint(String directory, SavepointFormatType format) {
    return failedFuture(new IllegalStateException("erebus.dry-run is set, so no job is running"));
  }

  @Override
  public CompletableFuture<Map<String, Object>> getAccumulators() {
    return completedFuture(Map.of());
  }

  @Override
  public CompletableFuture<JobExecutionResult> getJobExecutionResult() {
    return completedFuture(new JobExecutionResult(id, 0, Map.of()));
  }

  /** An error, so that a job's {@code catch (Exception e)} lets it by. */
  private static final class End extends Error {
    private static final long serialVersionUID = 1L;

    End() {
      super("erebus.dry-run is set, so the job was not submitted", null, false, false);
    }
  }
}
