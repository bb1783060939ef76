package dev.erebus.bench.agent;

import dev.erebus.Erebus;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** An embedded Flink on loopback, with Erebus attached and settings that the job cannot undo. */
@SuppressWarnings("try") // Flink's close() may throw InterruptedException.
public final class ObservedEnvironment extends StreamExecutionEnvironment {
  private static final String LOOPBACK = "127.0.0.1";
  private static final Map<String, String> EMBEDDED =
      Map.of(
          "execution.target", "local",
          "execution.attached", "true",
          "rest.address", LOOPBACK,
          "rest.bind-address", LOOPBACK,
          "rest.bind-port", "0",
          "jobmanager.rpc.address", LOOPBACK,
          "jobmanager.bind-host", LOOPBACK,
          "taskmanager.host", LOOPBACK,
          "taskmanager.bind-host", LOOPBACK);
  private static final Map<StreamGraph, CompletableFuture<?>> DETACHED = new ConcurrentHashMap<>();

  private final Map<String, String> forced = new HashMap<>();

  private ObservedEnvironment(
      Configuration given, Map<String, String> settings, Consumer<StreamGraph> observer) {
    super(new ObservingExecutors(observer), withLocalParallelism(given), null);
    forced.putAll(settings);
    forced.putAll(EMBEDDED);
    forced.forEach(configuration::setString);
  }

  /** Makes {@code getExecutionEnvironment} return one. The observer sees graphs after Erebus. */
  public static void install(Map<String, String> settings, Consumer<StreamGraph> observer) {
    initializeContextEnvironment(
        given -> {
          Configuration merged = new Configuration(given);
          settings.forEach(merged::setString);
          StreamExecutionEnvironment env = new ObservedEnvironment(merged, settings, observer);
          Erebus.attach(env);
          return env;
        });
  }

  /** A main method that calls {@code executeAsync} may return while its job runs. */
  static void awaitDetachedJobs() {
    DETACHED.values().forEach(CompletableFuture::join);
  }

  @Override
  public JobExecutionResult execute(StreamGraph graph) throws Exception {
    try {
      return super.execute(graph);
    } finally {
      DETACHED.remove(graph);
    }
  }

  @Override
  public JobClient executeAsync(StreamGraph graph) throws Exception {
    forced.forEach(configuration::setString);
    JobClient client = super.executeAsync(graph);
    DETACHED.put(graph, client.getJobExecutionResult());
    return client;
  }

  private static Configuration withLocalParallelism(Configuration given) {
    if (!given.contains(CoreOptions.DEFAULT_PARALLELISM)) {
      given.set(CoreOptions.DEFAULT_PARALLELISM, getDefaultLocalParallelism());
    }
    return given;
  }
}
