package dev.erebus.internal.flink;

import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.slf4j.LoggerFactory;

/**
 * Stands in for an operator's factory only to show that Erebus is off: in a metric, and by an
 * errand.
 */
public final class OffSign implements InvocationHandler, Serializable {
  private static final long serialVersionUID = 1L;

  private final StreamOperatorFactory<Object> original;
  private final Errand errand;

  /** What a TaskManager does as it makes each operator. */
  public interface Errand extends Runnable, Serializable {}

  private OffSign(StreamOperatorFactory<Object> original, Errand errand) {
    this.original = original;
    this.errand = errand;
  }

  /** Returns what takes it down again. It never throws. */
  @SuppressWarnings("unchecked")
  public static Runnable raise(StreamGraph graph, Errand errand) {
    Map<StreamNode, StreamOperatorFactory<?>> originals = new HashMap<>();
    try {
      for (StreamNode node : graph.getStreamNodes()) {
        StreamOperatorFactory<Object> factory =
            (StreamOperatorFactory<Object>) node.getOperatorFactory();
        // Flink knows a source by its factory's class, which a proxy would hide.
        if (factory != null && !factory.isStreamSource()) {
          Node.install(
              node,
              (StreamOperatorFactory<?>) Reflection.proxy(factory, new OffSign(factory, errand)));
          originals.put(node, factory);
        }
      }
    } catch (RuntimeException | LinkageError e) {
      giveUp(e);
    }
    return () -> originals.forEach(Node::install);
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    Object result = Reflection.forward(original, method, arguments);
    try {
      if (method.getName().equals("createStreamOperator")) {
        MetricGroup erebus = ((StreamOperator<?>) result).getMetricGroup().addGroup("erebus");
        erebus.gauge("off", (Gauge<Integer>) () -> 1);
        errand.run();
      }
    } catch (RuntimeException | LinkageError e) {
      giveUp(e);
    }
    return result;
  }

  private static void giveUp(Throwable cause) {
    LoggerFactory.getLogger(OffSign.class).debug("Erebus cannot report that it is off", cause);
  }
}
