package dev.erebus.internal.flink;

import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.LoggerFactory;

/**
 * Remembers the plans of the SQL queries that are translated for one environment. The planner
 * begins each translation by adding the table's settings to the environment's. This class takes the
 * place of those, as a view of the same entries, and never travels with the job.
 */
public final class Queries extends Configuration {
  private static final long serialVersionUID = 1L;
  private static final String SETTINGS = "configuration";
  private static final String ENTRIES = "confData";

  /** A session may plan any number that it never runs. */
  private static final int MOST_KEPT = 256;

  private final transient Configuration original;
  private final transient Deque<Reflected> plans = new ArrayDeque<>();

  private Queries(Configuration original) {
    super(original);
    this.original = original;
    Reflection.set(this, ENTRIES, Reflection.get(original, ENTRIES));
  }

  static Queries of(StreamExecutionEnvironment env) {
    Queries queries = new Queries((Configuration) Reflection.get(env, SETTINGS));
    Reflection.set(env, SETTINGS, queries);
    // A listener that only the table's own settings name is made as a translation begins.
    queries.keepPlanBeingTranslated();
    return queries;
  }

  /** The environment of the table environment that this thread is making, if it is making one. */
  public static Optional<StreamExecutionEnvironment> environmentBeingMade() {
    return Callers.variableOf("createPlanner", "DefaultExecutor")
        .map(
            executor ->
                (StreamExecutionEnvironment) Reflection.get(executor, "executionEnvironment"));
  }

  @Override
  public void addAll(Configuration other) {
    original.addAll(other);
    keepPlanBeingTranslated();
  }

  private void keepPlanBeingTranslated() {
    try {
      Callers.variableOf("translateToPlan", "ExecNodeGraph")
          .map(Reflected::new)
          .ifPresent(this::keep);
    } catch (RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(Queries.class).error("Erebus cannot read a query's plan", e);
    }
  }

  private synchronized void keep(Reflected plan) {
    if (plans.size() == MOST_KEPT) {
      plans.removeFirst();
    }
    plans.add(plan);
  }

  /** The sinks of all that have been translated, as the planner's {@code ExecNode}s. */
  synchronized List<Reflected> sinks() {
    return plans.stream()
        .flatMap(plan -> plan.get("rootNodes").elements().stream())
        .filter(sink -> sink.find("transformation") != null)
        .distinct()
        .collect(toList());
  }

  private Object writeReplace() {
    return original;
  }
}
