package dev.erebus.bench.micro;

import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.api.common.operators.ProcessingTimeService.ProcessingTimeCallback;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.state.TaskStateManager;
import org.apache.flink.runtime.taskmanager.TaskManagerRuntimeInfo;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;

/** As much of a task as a recorder needs, so that one can run on a benchmark's own thread. */
final class LoneTask {
  final Environment environment =
      giving(
          Environment.class,
          Map.of(
              "getTaskInfo", new TaskInfoImpl("lone", 1, 0, 1, 0),
              "getExecutionId", ExecutionAttemptID.randomId(),
              "getTaskManagerInfo", giving(TaskManagerRuntimeInfo.class, Map.of()),
              "getTaskStateManager",
                  giving(
                      TaskStateManager.class, Map.of("getRestoreCheckpointId", Optional.empty()))));

  private final Queue<ProcessingTimeCallback> mail = new ConcurrentLinkedQueue<>();

  /** A recorder only ever registers a timer that is due. */
  final ProcessingTimeService timers =
      (ProcessingTimeService)
          Proxy.newProxyInstance(
              LoneTask.class.getClassLoader(),
              new Class<?>[] {ProcessingTimeService.class},
              (self, method, arguments) -> {
                mail.add((ProcessingTimeCallback) arguments[1]);
                return null;
              });

  /** What a task does between two tuples. */
  void runMail() throws Exception {
    for (ProcessingTimeCallback next = mail.poll(); next != null; next = mail.poll()) {
      next.onProcessingTime(0);
    }
  }

  /** An object whose methods give these results, by their names. */
  private static <T> T giving(Class<T> type, Map<String, Object> results) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "hashCode" -> System.identityHashCode(self);
                  case "equals" -> self == arguments[0];
                  default -> results.get(method.getName());
                }));
  }
}
