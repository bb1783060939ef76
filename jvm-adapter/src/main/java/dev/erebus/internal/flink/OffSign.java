package dev.erebus.internal.flink;

import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.slf4j.LoggerFactory;

/** Stands in for an operator's factory only to show, in a metric, that Erebus is off. */
public final class OffSign implements InvocationHandler, Serializable {
  private static final long serialVersionUID = 1L;

  private final StreamOperatorFactory<Object> original;

  private OffSign(StreamOperatorFactory<Object> original) {
    this.original = original;
  }

  /** Returns what takes it down again. It never throws. */
  @SuppressWarnings("unchecked")
  public static Runnable raise(StreamGraph graph) {
    Map<StreamNode, StreamOperatorFactory<?>> originals = new HashMap<>();
    try {
      for (StreamNode node : graph.getStreamNodes()) {
        StreamOperatorFactory<Object> factory =
            (StreamOperatorFactory<Object>) node.getOperatorFactory();
        // Flink knows a source by its factory's class, which a proxy would hide.
        if (factory != null && !factory.isStreamSource()) {
          JobGraph.install(
              Map.of(
                  node,
                  (StreamOperatorFactory<?>) Reflection.proxy(factory, new OffSign(factory))));
          originals.put(node, factory);
        }
      }
    } catch (RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(OffSign.class).debug("Erebus cannot even show that it is off", e);
    }
    return () -> JobGraph.install(originals);
  }

  @Override
  @SuppressWarnings("unchecked")
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (!method.getName().equals("createStreamOperator")) {
      return Reflection.forward(original, method, arguments);
    }
    StreamOperatorParameters<Object> parameters = (StreamOperatorParameters<Object>) arguments[0];
    StreamOperator<Object> operator =
        new Maker<>(original, parameters).make(parameters.getOutput());
    operator.getMetricGroup().addGroup("erebus").gauge("off", (Gauge<Integer>) () -> 1);
    return operator;
  }
}
