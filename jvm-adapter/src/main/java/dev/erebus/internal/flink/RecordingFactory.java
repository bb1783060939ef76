package dev.erebus.internal.flink;

import dev.erebus.internal.operator.RecordingOperator;
import dev.erebus.internal.runtime.Watch;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Stands in for an operator's factory, and wraps what it makes in a {@link RecordingOperator}. */
final class RecordingFactory<O> implements InvocationHandler, Serializable {
  private static final long serialVersionUID = 1L;

  private final StreamOperatorFactory<O> original;
  private final Watch watch;

  private RecordingFactory(StreamOperatorFactory<O> original, Watch watch) {
    this.original = original;
    this.watch = watch;
  }

  static StreamOperatorFactory<?> around(StreamOperatorFactory<?> original, Watch watch) {
    return (StreamOperatorFactory<?>)
        Reflection.proxy(original, new RecordingFactory<>(original, watch));
  }

  @Override
  @SuppressWarnings("unchecked")
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (!method.getName().equals("createStreamOperator")) {
      return Reflection.forward(original, method, arguments);
    }
    StreamOperatorParameters<O> parameters = (StreamOperatorParameters<O>) arguments[0];
    OneInputStreamOperator<Object, O> operator =
        Reflection.isFlinks(original, "SinkWriterOperatorFactory")
            ? createSinkWriter(parameters)
            : original.createStreamOperator(parameters);
    return new RecordingOperator<>(operator, parameters, watch);
  }

  /**
   * Flink keeps a sink writer's committables out of its numRecordsOut, but knows the writer by its
   * factory's class. Behind a proxy they are counted, so each is taken off again.
   */
  @SuppressWarnings("unchecked")
  private OneInputStreamOperator<Object, O> createSinkWriter(StreamOperatorParameters<O> given) {
    AtomicReference<Counter> recordsOut = new AtomicReference<>();
    Output<StreamRecord<O>> output = given.getOutput();
    InvocationHandler uncounted =
        (proxy, method, arguments) -> {
          if (method.getName().equals("collect")) {
            recordsOut.get().dec();
          }
          return Reflection.forward(output, method, arguments);
        };
    Class<?>[] type = {Output.class};
    OneInputStreamOperator<Object, O> writer =
        original.createStreamOperator(
            new StreamOperatorParameters<>(
                given.getContainingTask(),
                given.getStreamConfig(),
                (Output<StreamRecord<O>>)
                    Proxy.newProxyInstance(Output.class.getClassLoader(), type, uncounted),
                given::getProcessingTimeService,
                given.getOperatorEventDispatcher(),
                given.getMailboxExecutor()));
    recordsOut.set(writer.getMetricGroup().getIOMetricGroup().getNumRecordsOutCounter());
    return writer;
  }
}
