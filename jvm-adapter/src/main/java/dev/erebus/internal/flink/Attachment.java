package dev.erebus.internal.flink;

import dev.erebus.internal.plan.Declarations;
import dev.erebus.internal.plan.Submission;
import java.lang.reflect.InvocationHandler;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Sits between an environment and its executor, where a job's finished graph passes. */
public final class Attachment implements PipelineExecutorServiceLoader {
  private static final String LOADER = "executorServiceLoader";
  private static final String TRANSFORMATIONS = "transformations";

  private final Declarations declarations = new Declarations();
  private final PipelineExecutorServiceLoader original;
  private final Transformations transformations;
  private StreamGraph lastGraph;
  private Runnable undoLast;

  private Attachment(PipelineExecutorServiceLoader original, Transformations transformations) {
    this.original = original;
    this.transformations = transformations;
  }

  /** Attaches once, however often it is called. */
  @SuppressWarnings("unchecked")
  public static Declarations to(StreamExecutionEnvironment env) {
    try {
      Object loader = Reflection.get(env, LOADER);
      if (loader instanceof Attachment) {
        return ((Attachment) loader).declarations;
      }
      Transformations kept =
          new Transformations((List<Transformation<?>>) Reflection.get(env, TRANSFORMATIONS));
      Attachment attachment = new Attachment((PipelineExecutorServiceLoader) loader, kept);
      Reflection.set(env, TRANSFORMATIONS, kept);
      Reflection.set(env, LOADER, attachment);
      return attachment.declarations;
    } catch (RuntimeException | LinkageError e) {
      Submission.reportUnattached(e, env.getConfiguration());
      return new Declarations();
    }
  }

  @Override
  public Stream<String> getExecutorNames() {
    return original.getExecutorNames();
  }

  @Override
  public PipelineExecutorFactory getExecutorFactory(Configuration configuration) throws Exception {
    PipelineExecutorFactory factory = original.getExecutorFactory(configuration);
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          Object result = Reflection.forward(factory, method, arguments);
          return result instanceof PipelineExecutor ? intercepting(result) : result;
        };
    return factory == null ? null : (PipelineExecutorFactory) Reflection.proxy(factory, handler);
  }

  private Object intercepting(Object executor) {
    return Reflection.proxy(
        executor,
        (proxy, method, arguments) -> {
          if (method.getName().equals("execute") && arguments[0] instanceof StreamGraph) {
            StreamGraph graph = (StreamGraph) arguments[0];
            Configuration configuration = (Configuration) arguments[1];
            if (Submission.dryRun(
                graph, () -> transformations.types(graph), configuration, declarations)) {
              return DryRun.end();
            }
            instrument(graph, configuration);
          }
          return Reflection.forward(executor, method, arguments);
        });
  }

  private void instrument(StreamGraph graph, Configuration configuration) {
    // The same graph may be executed again, and is then a new run.
    if (graph == lastGraph) {
      undoLast.run();
    }
    undoLast =
        Submission.instrument(
            graph, () -> transformations.types(graph), configuration, declarations);
    lastGraph = graph;
  }
}
