package dev.erebus.internal.flink;

import java.lang.reflect.InvocationHandler;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.LoggerFactory;

/**
 * Finds the environments that a launched job makes. Under plain {@code java} it hears of each from
 * its constructor. Where Flink started the JVM, it stands before the factory that Flink installed.
 */
public final class Environments {
  // They are named as text, since they must not be loaded yet.
  private static final String DATA_STREAM =
      "org.apache.flink.streaming.api.environment.StreamExecutionEnvironment";
  private static final String V2 = "org.apache.flink.datastream.impl.ExecutionEnvironmentImpl";
  private static final String V2_FACTORY =
      "org.apache.flink.datastream.impl.ExecutionEnvironmentFactory";
  private static final String CONTEXT_FACTORY = "contextEnvironmentFactory";

  /** How often an environment has been met, by the launcher or by {@code Erebus.attach}. */
  static final AtomicLong MET = new AtomicLong();

  private final boolean hearsDataStream = ConstructorHook.add(DATA_STREAM, DATA_STREAM + "Factory");
  private final boolean hearsV2 = ConstructorHook.add(V2, V2_FACTORY);
  private final long metBefore = MET.get();
  private final Supplier<Submitter> submitters;

  /**
   * Makes one that is not attached yet. It must be made before any class of the job's is looked at,
   * as that may load Flink's. {@code submitters} makes one for each environment.
   */
  public Environments(Supplier<Submitter> submitters) {
    this.submitters = submitters;
  }

  /** The environment whose job listeners this thread is making, if it is making them. */
  public static Optional<StreamExecutionEnvironment> makingListeners() {
    return Callers.variableOf("registerCustomListeners", "StreamExecutionEnvironment")
        .map(StreamExecutionEnvironment.class::cast);
  }

  /** Attaches to each environment that is made from now on. */
  public void attachToEach() {
    ConstructorHook.listen(this::meet);
    if (!hearsDataStream) {
      ContextHook.install(submitters);
    }
    if (!hearsV2) {
      standBeforeV2Factory();
    }
  }

  /** Called once the job's main method has returned. */
  public void reportIfNone(String mainClass) {
    if (MET.get() == metBefore) {
      submitters
          .get()
          .reportOff(
              mainClass
                  + " returned, and the launcher saw no StreamExecutionEnvironment. Erebus watches"
                  + " DataStream and SQL jobs; if this is one, call Erebus.attach(env) in it");
    }
  }

  private void meet(Object env) {
    if (Reflection.extendsFlinks(env, "ExecutionEnvironmentImpl")) {
      MET.incrementAndGet();
      submitters
          .get()
          .reportUnwatchable(
              "it uses the DataStream V2 API, which Erebus cannot watch",
              (Configuration) Reflection.get(env, "configuration"));
    } else {
      Attachment.to((StreamExecutionEnvironment) env, submitters.get());
    }
  }

  private void standBeforeV2Factory() {
    try {
      Class<?> type = Class.forName(V2);
      Object factory = Reflection.getStatic(type, CONTEXT_FACTORY);
      InvocationHandler handler =
          (proxy, method, arguments) -> {
            Object result = Reflection.forward(factory, method, arguments);
            if (type.isInstance(result)) {
              meet(result);
            }
            return result;
          };
      if (factory != null) {
        Reflection.setStatic(type, CONTEXT_FACTORY, Reflection.proxy(factory, handler));
      }
    } catch (ClassNotFoundException | RuntimeException | LinkageError e) {
      LoggerFactory.getLogger(Environments.class).debug("This Flink has no DataStream V2 API", e);
    }
  }
}
