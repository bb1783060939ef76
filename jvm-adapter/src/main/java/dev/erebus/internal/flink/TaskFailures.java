package dev.erebus.internal.flink;

import dev.erebus.internal.runtime.Failures;
import dev.erebus.internal.runtime.Watch;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.taskmanager.Task;
import org.apache.flink.runtime.taskmanager.TaskExecutionState;
import org.apache.flink.runtime.taskmanager.TaskManagerActions;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Tells what one task's operators throw. It stands between the task and its TaskManager, so that
 * whatever ends the task is in the channel before the JobManager hears of it. And it guards each
 * operator's inputs, so as to know which operator of a chain threw, and on which tuple.
 */
final class TaskFailures implements InvocationHandler {
  private static final String ACTIONS = "taskManagerActions";

  private final TaskManagerActions taskManager;
  private final StreamTask<?, ?> streamTask;
  private final Task task;
  private final long startedAt = System.currentTimeMillis();
  private final List<ChainedOperator> operators = new ArrayList<>();

  /** The last exception that came out of an operator as it worked on a tuple. */
  private volatile Throw latest;

  private TaskFailures(Task task, StreamTask<?, ?> streamTask) {
    this.task = task;
    this.streamTask = streamTask;
    taskManager = (TaskManagerActions) Reflection.get(task, ACTIONS);
  }

  /** {@code own} is the job's operator, and {@code given} is that or else what stands in for it. */
  static void follow(
      Watch watch,
      Object factory,
      StreamOperator<?> own,
      StreamOperator<?> given,
      StreamOperatorParameters<?> parameters) {
    try {
      of(parameters.getContainingTask(), watch)
          .operators
          .add(new ChainedOperator(watch, factory, own, given, parameters.getOutput()));
    } catch (RuntimeException | LinkageError e) {
      Failures.report(watch, e);
    }
  }

  private static TaskFailures of(StreamTask<?, ?> streamTask, Watch watch) {
    Task task = (Task) Reflection.get(streamTask.getEnvironment(), "containingTask");
    Object actions = Reflection.get(task, ACTIONS);
    if (Proxy.isProxyClass(actions.getClass())) {
      return (TaskFailures) Proxy.getInvocationHandler(actions);
    }
    TaskFailures failures = new TaskFailures(task, streamTask);
    Reflection.set(task, ACTIONS, Reflection.proxy(actions, failures));
    // Mail is read before the first tuple, and by then the chain is whole.
    streamTask
        .getMailboxExecutorFactory()
        .createExecutor(0)
        .execute(() -> safely(watch, failures::guardInputs), "Erebus guards the inputs");
    return failures;
  }

  private static void safely(Watch watch, Runnable action) {
    try {
      action.run();
    } catch (RuntimeException | Error e) {
      Failures.report(watch, e);
    }
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (arguments != null
        && arguments[0] instanceof TaskExecutionState
        && ((TaskExecutionState) arguments[0]).getExecutionState() == ExecutionState.FAILED) {
      safely(operators.get(0).watch, () -> tellFatal(task.getFailureCause()));
    }
    return Reflection.forward(taskManager, method, arguments);
  }

  private void tellFatal(Throwable cause) {
    Throw known = latest;
    boolean isKnown = known != null && known.led(cause);
    Throw fatal = isKnown ? known : Throw.withNoTuple(cause, operators);
    Failures.tell(fatal.watch(), describe(fatal, true), fatal.side, fatal.tuple, fatal.timestamp);
  }

  private Map<String, Object> describe(Throw thrown, boolean isFatal) {
    Map<String, Object> failure = thrown.describe(operators, streamTask.getEnvironment());
    failure.put("subtask", task.getTaskInfo().getIndexOfThisSubtask());
    failure.put("attempt", task.getTaskInfo().getAttemptNumber());
    failure.put("started_at", startedAt);
    failure.put("is_fatal", isFatal);
    return failure;
  }

  private void guardInputs() {
    Object processor = Reflection.get(streamTask, "inputProcessor");
    Object[] several = (Object[]) Reflection.path(processor, "inputProcessors");
    Object[] sides = several != null ? several : new Object[] {processor};
    for (int side = 0; side < sides.length; side++) {
      Object head = Reflection.get(streamTask, "mainOperator");
      guard(Reflection.path(sides[side], "output"), head, side);
    }
    operators.forEach(operator -> guardBehind(operator.output));
  }

  /** An output leads to one operator of the chain, to several, or out of the task. */
  private void guardBehind(Object output) {
    if (Reflection.has(output, "outputs")) {
      for (Object each : (Object[]) Reflection.get(output, "outputs")) {
        guardBehind(each);
      }
    } else if (Reflection.has(output, "output")) {
      guardBehind(Reflection.get(output, "output"));
    } else {
      guard(output, Reflection.path(output, "input"), 0);
    }
  }

  /** {@code feeder} is Flink's object that hands tuples to {@code operator}, if it is either. */
  @SuppressWarnings("unchecked")
  private void guard(Object feeder, Object operator, int side) {
    String field = Reflection.has(feeder, "recordConsumer") ? "recordConsumer" : "recordProcessor";
    Object next = Reflection.path(feeder, field);
    for (ChainedOperator chained : operators) {
      if (chained.given == operator && next != null && side < chained.watch.sides()) {
        Reflection.set(
            feeder,
            field,
            new Guard((ThrowingConsumer<StreamRecord<?>, Exception>) next, chained, side));
      }
    }
  }

  /** Passes each tuple on to one input of an operator, and notes what comes back out. */
  final class Guard implements ThrowingConsumer<StreamRecord<?>, Exception> {
    private final ThrowingConsumer<StreamRecord<?>, Exception> next;
    private final ChainedOperator operator;
    private final int side;
    private boolean hasThrown;

    Guard(ThrowingConsumer<StreamRecord<?>, Exception> next, ChainedOperator operator, int side) {
      this.next = next;
      this.operator = operator;
      this.side = side;
    }

    @Override
    public void accept(StreamRecord<?> element) throws Exception {
      // An operator may put its output in the same element.
      Object tuple = element.getValue();
      long timestamp = element.getTimestamp();
      try {
        next.accept(element);
      } catch (Throwable thrown) {
        safely(operator.watch, () -> note(thrown, tuple, timestamp));
        throw thrown;
      }
    }

    /** Cancelling a task makes its operators throw, and so does an exception further on. */
    private void note(Throwable thrown, Object tuple, long timestamp) {
      if (streamTask.isCanceled() || latest != null && latest.led(thrown)) {
        return;
      }
      Throw own = Throw.on(thrown, operators, operator, side, tuple, timestamp);
      latest = own;
      if (!hasThrown) {
        hasThrown = true;
        Failures.mention(own.watch(), describe(own, false), own.side, own.tuple, own.timestamp);
      }
    }
  }
}
