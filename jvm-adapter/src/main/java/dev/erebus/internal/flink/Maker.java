package dev.erebus.internal.flink;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.apache.flink.runtime.taskmanager.Task;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Makes the job's own operator on a TaskManager, for one of ours to stand in for. */
public final class Maker<O> {
  public final StreamOperatorParameters<O> parameters;
  private final StreamOperatorFactory<O> factory;
  private @Nullable StreamOperator<O> made;

  Maker(StreamOperatorFactory<O> factory, StreamOperatorParameters<O> parameters) {
    this.factory = factory;
    this.parameters = parameters;
  }

  public StreamOperator<O> make(Output<StreamRecord<O>> output) {
    boolean isSinkWriter = Reflection.isFlinks(factory, "SinkWriterOperatorFactory");
    Output<StreamRecord<O>> given = isSinkWriter ? uncounted(output) : output;
    made =
        factory.createStreamOperator(
            given == parameters.getOutput() ? parameters : withOutput(given));
    return made;
  }

  /** Puts a stand-in in the place of what the operator that was made holds in one of its fields. */
  @SuppressWarnings("unchecked")
  public <T> void standIn(String field, UnaryOperator<T> around) {
    Reflection.set(made(), field, around.apply((T) Reflection.get(made(), field)));
  }

  /** Tells whether the task has been failed, which may be some time before its thread hears so. */
  public BooleanSupplier hasFailed() {
    Task task =
        (Task) Reflection.get(parameters.getContainingTask().getEnvironment(), "containingTask");
    return () -> task.getFailureCause() != null;
  }

  public StreamOperator<O> made() {
    return requireNonNull(made);
  }

  private StreamOperatorParameters<O> withOutput(Output<StreamRecord<O>> output) {
    return new StreamOperatorParameters<>(
        parameters.getContainingTask(),
        parameters.getStreamConfig(),
        output,
        parameters::getProcessingTimeService,
        parameters.getOperatorEventDispatcher(),
        parameters.getMailboxExecutor());
  }

  /**
   * Flink keeps a sink writer's committables out of its numRecordsOut, but knows the writer by its
   * factory's class. Behind a proxy they are counted, so each is taken off again.
   */
  @SuppressWarnings("unchecked")
  private Output<StreamRecord<O>> uncounted(Output<StreamRecord<O>> output) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("collect")) {
            made().getMetricGroup().getIOMetricGroup().getNumRecordsOutCounter().dec();
          }
          return Reflection.forward(output, method, arguments);
        };
    return (Output<StreamRecord<O>>)
        Proxy.newProxyInstance(
            Output.class.getClassLoader(), new Class<?>[] {Output.class}, handler);
  }
}
