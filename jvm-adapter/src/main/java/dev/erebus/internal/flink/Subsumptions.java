package dev.erebus.internal.flink;

import java.lang.reflect.InvocationHandler;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.InternalCheckpointListener;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/**
 * Tells a wrapped operator's state backend which checkpoints are no longer needed. The changelog
 * backend keeps every change until it hears that.
 *
 * <p>Flink finds the backend only through an {@link AbstractStreamOperator}. A stand-in cannot be
 * one, as that class's final methods would give it state of its own, so the news is picked up where
 * it enters the task.
 */
public final class Subsumptions {
  private static final String COORDINATOR = "subtaskCheckpointCoordinator";

  private Subsumptions() {}

  /** Called on the task's thread, once the operator has its state. */
  public static void relay(StreamTask<?, ?> task, StreamOperator<?> operator) {
    Object backend =
        operator instanceof AbstractStreamOperator
            ? ((AbstractStreamOperator<?>) operator).getKeyedStateBackend()
            : null;
    if (backend instanceof InternalCheckpointListener) {
      Object coordinator = Reflection.get(task, COORDINATOR);
      InvocationHandler handler =
          (proxy, method, arguments) -> {
            // Its arguments are the checkpoint, the chain, and whether the task still runs.
            if (method.getName().equals("notifyCheckpointSubsumed")
                && (Boolean) ((Supplier<?>) arguments[2]).get()) {
              ((InternalCheckpointListener) backend).notifyCheckpointSubsumed((Long) arguments[0]);
            }
            return Reflection.forward(coordinator, method, arguments);
          };
      Reflection.set(task, COORDINATOR, Reflection.proxy(coordinator, handler));
    }
  }
}
