package dev.erebus.internal.runtime;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.runtime.execution.Environment;
import org.jspecify.annotations.Nullable;

/** Tells which tasks Flink started together, since only those with state learn what from. */
final class Deployments {
  private Deployments() {}

  /** An attempt's id starts with that of its execution graph, which Flink gives no other way. */
  static long idOf(Environment task) {
    return Integer.toUnsignedLong(task.getExecutionId().toString().split("_")[0].hashCode());
  }

  /**
   * The checkpoint that the task was restored from. Null for a task that was not restored, or has
   * no state.
   */
  static @Nullable Long restoredFrom(Environment task) {
    return task.getTaskStateManager().getRestoreCheckpointId().orElse(null);
  }

  /** The deployment that a task belongs to, ready to be written as JSON. */
  static Map<String, Object> describe(Environment task, long now) {
    Map<String, Object> json = new HashMap<>();
    json.put("job", task.getJobID().toHexString());
    json.put("id", idOf(task));
    json.put("attempt", task.getTaskInfo().getAttemptNumber());
    json.put("started_at", now);
    json.put("restored_from", restoredFrom(task));
    return json;
  }
}
