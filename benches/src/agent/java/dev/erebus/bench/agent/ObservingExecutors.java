package dev.erebus.bench.agent;

import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.DefaultExecutorServiceLoader;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Flink's executors, each of which first shows the graph to an observer. */
final class ObservingExecutors implements PipelineExecutorServiceLoader {
  private final PipelineExecutorServiceLoader flinks = new DefaultExecutorServiceLoader();
  private final Consumer<StreamGraph> observer;

  ObservingExecutors(Consumer<StreamGraph> observer) {
    this.observer = observer;
  }

  @Override
  public Stream<String> getExecutorNames() {
    return flinks.getExecutorNames();
  }

  @Override
  public PipelineExecutorFactory getExecutorFactory(Configuration configuration) throws Exception {
    PipelineExecutorFactory factory = flinks.getExecutorFactory(configuration);
    return new PipelineExecutorFactory() {
      @Override
      public String getName() {
        return factory.getName();
      }

      @Override
      public boolean isCompatibleWith(Configuration other) {
        return factory.isCompatibleWith(other);
      }

      @Override
      public PipelineExecutor getExecutor(Configuration given) {
        return (pipeline, settings, classLoader) -> {
          observer.accept((StreamGraph) pipeline);
          return factory.getExecutor(given).execute(pipeline, settings, classLoader);
        };
      }
    };
  }
}
