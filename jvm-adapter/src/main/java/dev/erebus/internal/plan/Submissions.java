package dev.erebus.internal.plan;

import dev.erebus.internal.bridge.Unloadable;
import dev.erebus.internal.flink.Attachment;
import dev.erebus.internal.flink.Environments;
import dev.erebus.internal.flink.MonitoredFactory;
import dev.erebus.internal.flink.OffSign;
import dev.erebus.internal.flink.StreamTypes;
import dev.erebus.internal.flink.Submitter;
import dev.erebus.internal.runtime.OffNotice;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the jobs of one environment, each with what its user has declared, to a {@link Submission}.
 */
public final class Submissions implements Submitter {
  private static final Logger LOG = LoggerFactory.getLogger(Submissions.class);

  private final Declarations declarations = new Declarations();

  /** Which jobs are to be watched, from the fewest to the most. */
  private enum Scope {
    /** Those that name a channel or a dry run's file. Nothing is said of the others. */
    ASKING,
    /** Those that have a channel, if only by default. The others are told what they lack. */
    WITH_A_CHANNEL,
    /** All, so that one with no channel is refused. */
    ALL
  }

  private Scope scope = Scope.ALL;

  /** Attaches once, however often it is called, and gives that environment's declarations. */
  public static Declarations attachTo(StreamExecutionEnvironment env) {
    return attach(env, Scope.ALL);
  }

  /** The same, for the jobs alone that name a channel or a dry run's file. */
  static void attachIfAskedTo(StreamExecutionEnvironment env) {
    attach(env, Scope.ASKING);
  }

  /**
   * Attaches to the environment that is making its job listeners. It never throws for want of one.
   */
  public static void attachToCaller() {
    Optional<StreamExecutionEnvironment> env = Optional.empty();
    try {
      env = Environments.makingListeners();
    } catch (RuntimeException | LinkageError e) {
      LOG.warn("Erebus cannot look for the job's environment", e);
    }
    env.ifPresentOrElse(
        found -> attach(found, Scope.WITH_A_CHANNEL),
        () ->
            new Submissions()
                .reportOff(
                    "dev.erebus.Listener did not find the job's environment. Start the job with"
                        + " dev.erebus.Launcher, or call Erebus.attach(env) in it"));
  }

  private static Declarations attach(StreamExecutionEnvironment env, Scope scope) {
    Submissions fresh = new Submissions();
    fresh.scope = scope;
    Submissions attached = (Submissions) Attachment.to(env, fresh);
    attached.scope = Collections.max(List.of(attached.scope, scope));
    return attached.declarations;
  }

  private boolean isWanted(Settings settings) {
    return (scope != Scope.ASKING || settings.namesChannel()) && settings.isEnabled();
  }

  @Override
  public Runnable instrument(
      StreamGraph graph, Supplier<StreamTypes> types, Configuration configuration) {
    Settings settings = new Settings(configuration, declarations.isUnderTest());
    try {
      if (!isWanted(settings) || (scope != Scope.ALL && MonitoredFactory.isIn(graph))) {
        declarations.noteUnwatched("erebus.enabled is false, so the job was not watched");
      } else if (scope != Scope.ALL && !settings.hasChannel()) {
        settings.requireKnownKeys();
        reportOff(Settings.NO_CHANNEL);
      } else {
        return new Submission(settings).instrument(graph, types.get(), declarations);
      }
    } catch (Refusal e) {
      declarations.noteUnwatched("the job was refused, and did not run");
      throw e;
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      reportOff(e);
      declarations.noteUnwatched("Erebus was off for the job: " + e);
      return OffSign.raise(graph, noticeOf(e, graph, settings));
    }
    return () -> {};
  }

  @Override
  public void instrumentPackaged(
      StreamGraph graph, Supplier<StreamTypes> types, Configuration configuration) {
    if (dryRun(graph, types, configuration)) {
      throw new Refusal("erebus.dry-run is set, so no job graph was made");
    }
    try {
      instrument(graph, types, configuration);
    } catch (Refusal e) {
      reportOff(String.valueOf(e.getMessage()));
      OffSign.raise(graph, () -> {});
    }
  }

  /** What a TaskManager does to tell {@code erebus doctor} of it, if the job has a channel. */
  private static OffSign.Errand noticeOf(Throwable cause, StreamGraph graph, Settings settings) {
    // Any other message may quote the job's secrets.
    boolean isOurOwnText = cause instanceof UnknownKeys || cause instanceof Unloadable;
    String why =
        isOurOwnText
            ? String.valueOf(cause.getMessage())
            : "it met a " + cause.getClass().getName() + ", which the client's log shows";
    try {
      return OffNotice.ofClient(settings.channel(), graph.getJobName(), why)::leave;
    } catch (RuntimeException | LinkageError e) {
      return () -> {};
    }
  }

  @Override
  public boolean dryRun(
      StreamGraph graph, Supplier<StreamTypes> types, Configuration configuration) {
    Settings settings = new Settings(configuration, declarations.isUnderTest());
    Path file = settings.dryRun();
    if (file == null) {
      return false;
    }
    declarations.noteUnwatched("erebus.dry-run is set, so the job did not run");
    settings.requireKnownKeys();
    new Submission(settings).writeGraph(graph, types.get(), declarations, file);
    return true;
  }

  @Override
  public void reportUnattached(Throwable cause, ReadableConfig configuration) {
    // This may be a Flink too old to have ReadableConfig.toMap.
    Configuration own =
        configuration instanceof Configuration
            ? (Configuration) configuration
            : new Configuration();
    if (new Settings(own, false).dryRun() != null) {
      throw new IllegalStateException("Erebus cannot attach, and erebus.dry-run is set", cause);
    }
    reportOff(cause);
  }

  @Override
  public void reportUnwatchable(String why, Configuration configuration) {
    Settings settings = new Settings(configuration, false);
    if (settings.dryRun() != null) {
      throw new Refusal("erebus.dry-run cannot read this job: " + why);
    }
    if (isWanted(settings)) {
      reportOff(why);
    }
  }

  @Override
  public void reportOff(String why) {
    LOG.error("Erebus is off for this job: {}", why);
    System.err.println("Erebus is off for this job: " + why);
  }

  private void reportOff(Throwable cause) {
    LOG.error("Erebus is off for this job", cause);
    System.err.println("Erebus is off for this job: " + cause);
  }
}
