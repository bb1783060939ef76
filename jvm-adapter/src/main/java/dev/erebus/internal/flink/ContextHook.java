package dev.erebus.internal.flink;

import java.util.function.Supplier;
import org.apache.flink.api.common.InvalidProgramException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironmentFactory;

/** Stands before whatever makes a job's environments, and attaches to each. */
public final class ContextHook implements StreamExecutionEnvironmentFactory {
  /** Null if other code that uses Flink has called the launcher. */
  private final StreamExecutionEnvironmentFactory original;

  private final Supplier<Submitter> submitters;

  private ContextHook(StreamExecutionEnvironmentFactory original, Supplier<Submitter> submitters) {
    this.submitters = submitters;
    this.original = original;
  }

  static void install(Supplier<Submitter> submitters) {
    try {
      Object own =
          ((ThreadLocal<?>)
                  Reflection.getStatic(
                      StreamExecutionEnvironment.class, "threadLocalContextEnvironmentFactory"))
              .get();
      Object found =
          own != null
              ? own
              : Reflection.getStatic(StreamExecutionEnvironment.class, "contextEnvironmentFactory");
      Context.set(new ContextHook((StreamExecutionEnvironmentFactory) found, submitters));
    } catch (RuntimeException | LinkageError e) {
      submitters.get().reportUnattached(e, new Configuration());
    }
  }

  /**
   * Tells the user what to do, if this is Flink refusing a job its own environment while any
   * factory is installed.
   */
  public static void explain(RuntimeException failure) {
    if (failure instanceof InvalidProgramException
        && String.valueOf(failure.getMessage()).contains("Environment cannot be used")) {
      System.err.println(
          "Erebus: a job that creates a local environment can be launched only by java, with"
              + " dev.erebus.Launcher as the main class");
    }
  }

  @Override
  public StreamExecutionEnvironment createExecutionEnvironment(Configuration configuration) {
    StreamExecutionEnvironment env =
        original != null
            ? original.createExecutionEnvironment(configuration)
            : local(configuration);
    Attachment.to(env, submitters.get());
    return env;
  }

  private synchronized StreamExecutionEnvironment local(Configuration configuration) {
    Context.clear();
    try {
      return StreamExecutionEnvironment.createLocalEnvironment(configuration);
    } finally {
      Context.set(this);
    }
  }

  /** Flink lets only a subclass change the factory. */
  @SuppressWarnings("try") // None is ever made, let alone closed.
  private static final class Context extends StreamExecutionEnvironment {
    static void set(StreamExecutionEnvironmentFactory factory) {
      initializeContextEnvironment(factory);
    }

    static void clear() {
      resetContextEnvironment();
    }
  }
}
