package dev.erebus.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.bridge.NativeLibrary;
import dev.erebus.internal.bridge.NativeLog;
import dev.erebus.internal.bridge.NativePlanning;
import dev.erebus.internal.capture.Captures;
import dev.erebus.internal.channel.Address;
import dev.erebus.internal.channel.LooseFile;
import dev.erebus.internal.flink.JobGraph;
import dev.erebus.internal.flink.OffSign;
import dev.erebus.internal.flink.StreamTypes;
import dev.erebus.internal.record.Redaction;
import dev.erebus.internal.runtime.Run;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the engine check a job that is about to be submitted, and puts the probes in. */
public final class Submission {
  private static final Logger LOG = LoggerFactory.getLogger(Submission.class);

  /** Run ids sort by time. */
  private static final DateTimeFormatter RUN_TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final Settings settings;

  private Submission(Settings settings) {
    this.settings = settings;
  }

  /**
   * A fault of ours leaves the operators as they were, and the job runs without Erebus.
   *
   * @return what takes the probes out again
   * @throws IllegalArgumentException if a setting or declaration is wrong
   */
  public static Runnable instrument(
      StreamGraph graph,
      Supplier<StreamTypes> types,
      Configuration configuration,
      Declarations declarations) {
    try {
      Settings settings = new Settings(configuration, declarations.isUnderTest());
      if (settings.isEnabled()) {
        return new Submission(settings).instrument(graph, types.get(), declarations);
      }
      declarations.noteUnwatched("erebus.enabled is false, so the job was not watched");
    } catch (Refusal e) {
      declarations.noteUnwatched("the job was refused, and did not run");
      throw e;
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      reportOff(e);
      declarations.noteUnwatched("Erebus was off for the job: " + e);
      return OffSign.raise(graph);
    }
    return () -> {};
  }

  /**
   * For a job that a platform compiles, perhaps only to show its plan. A wrong or missing setting
   * therefore does not stop that, but switches Erebus off.
   *
   * @throws IllegalArgumentException after a dry run, since the job must not run
   */
  public static void instrumentPackaged(
      StreamGraph graph,
      Supplier<StreamTypes> types,
      Configuration configuration,
      Declarations declarations) {
    if (dryRun(graph, types, configuration, declarations)) {
      throw new Refusal("erebus.dry-run is set, so no job graph was made");
    }
    try {
      instrument(graph, types, configuration, declarations);
    } catch (Refusal e) {
      reportOff(e.getMessage());
      OffSign.raise(graph);
    }
  }

  /**
   * Writes the graph and returns true, if {@code erebus.dry-run} is set. Any fault is thrown, since
   * the job must not run.
   */
  public static boolean dryRun(
      StreamGraph graph,
      Supplier<StreamTypes> types,
      Configuration configuration,
      Declarations declarations) {
    Settings settings = new Settings(configuration, declarations.isUnderTest());
    Path file = settings.dryRun();
    if (file == null) {
      return false;
    }
    declarations.noteUnwatched("erebus.dry-run is set, so the job did not run");
    settings.requireKnownKeys();
    byte[] plan = new Submission(settings).plan(graph, types.get(), declarations).bytes;
    try {
      // Flink would make room for it by deleting a folder of that name.
      if (file.getFileSystem().exists(file) && file.getFileSystem().getFileStatus(file).isDir()) {
        throw new IOException("it is a folder");
      }
      try (OutputStream out = LooseFile.create(file)) {
        out.write(NativePlanning.graph(plan));
      }
    } catch (IOException e) {
      throw new Refusal("erebus.dry-run: cannot write " + file + ": " + e.getMessage());
    }
    System.err.println("Erebus wrote the job's graph, and submitted nothing. Check it with:");
    System.err.println("  erebus check --graph " + quoted(file.toString()));
    return true;
  }

  /** The job goes on without Erebus, unless it was not meant to run at all. */
  public static void reportUnattached(Throwable cause, ReadableConfig configuration) {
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

  /** As {@link #reportUnattached}, for a kind of job that Erebus has no way into. */
  public static void reportUnwatchable(String why, Configuration configuration) {
    Settings settings = new Settings(configuration, false);
    if (settings.dryRun() != null) {
      throw new Refusal("erebus.dry-run cannot read this job: " + why);
    }
    if (settings.isEnabled()) {
      reportOff(why);
    }
  }

  /** It goes to the log and to standard error, since a user may be reading only one of them. */
  public static void reportOff(String why) {
    LOG.error("Erebus is off for this job: {}", why);
    System.err.println("Erebus is off for this job: " + why);
  }

  private static void reportOff(Throwable cause) {
    LOG.error("Erebus is off for this job", cause);
    System.err.println("Erebus is off for this job: " + cause);
  }

  private Runnable instrument(StreamGraph graph, StreamTypes types, Declarations declarations) {
    settings.requireKnownKeys();
    Address channel = settings.channel();
    Plan plan = plan(graph, types, declarations);
    Run run = new Run(plan.run, channel, settings.nativeDirectory(), plan.bytes);
    Runnable undo = plan.job.instrument(run, NativePlanning.watchedOperators(plan.bytes));
    run.sendPlan(graph.getJobConfiguration());
    declarations.noteWatched(new RunReader(channel, plan.run, settings.nativeDirectory()));
    // A new JobManager runs main again, but recovers the first run and drops this one.
    announce(channel.toString(), settings.isApplicationMode() ? graph.getJobName() : plan.run);
    return undo;
  }

  private Plan plan(StreamGraph graph, StreamTypes types, Declarations declarations) {
    Instant now = Instant.now();
    String id = RUN_TIME.format(now) + "-" + UUID.randomUUID().toString().substring(0, 4);

    Map<String, Object> draft = settings.describe();
    draft.putAll(declarations.describe());
    draft.put("run", id);
    draft.put("job", String.valueOf(graph.getJobName()));
    draft.put("submitted_at", now.toEpochMilli());
    String restorePath = graph.getSavepointRestoreSettings().getRestorePath();
    draft.put("restore_path", restorePath != null ? restorePath : settings.restorePath());
    draft.put("batch", graph.getJobType() == JobType.BATCH);
    draft.put("checkpointing", graph.getCheckpointConfig().isCheckpointingEnabled());
    draft.put("final_checkpoint", graph.isEnableCheckpointsAfterTasksFinish());

    JobGraph job = new JobGraph(graph, types, Redaction.NONE);
    List<String> names = settings.redacted();
    if (!names.isEmpty()) {
      // The first reading follows the secrets. The plan comes from a second that cannot see them,
      // so that it has none of the constants that the code compares them with.
      byte[] listed = Json.of(names).getBytes(UTF_8);
      byte[] decided =
          submit(
              draft,
              job,
              (own, mappings, functions, captures) ->
                  NativePlanning.redaction(own, mappings, functions, captures, listed));
      job = new JobGraph(graph, types, new Redaction(decided));
    }
    if (settings.recordsProvenance()) {
      job.link();
    }
    return new Plan(id, job, submit(draft, job, NativePlanning::plan));
  }

  /** The engine's plan for a run, and the reading of the job that it was made from. */
  private static final class Plan {
    final String run;
    final JobGraph job;
    final byte[] bytes;

    Plan(String run, JobGraph job, byte[] bytes) {
      this.run = run;
      this.job = job;
      this.bytes = bytes;
    }
  }

  private interface Engine {
    byte[] read(byte[] draft, byte[] mappings, byte[] functions, Captures captures);
  }

  private byte[] submit(Map<String, Object> draft, JobGraph job, Engine engine) {
    draft.put("operators", job.describe());
    Captures captures = new Captures();
    String functions = Json.of(settings.infers() ? job.code(captures) : List.of());
    byte[] mappings = settings.mappings();
    NativeLibrary.load(settings.nativeDirectory());
    try {
      return engine.read(
          Json.of(draft).getBytes(UTF_8), mappings, functions.getBytes(UTF_8), captures);
    } catch (IllegalArgumentException e) {
      throw new Refusal(e.getMessage());
    } finally {
      NativeLog.drain();
    }
  }

  /** On standard error, since standard output may be the job's sink. */
  private static void announce(String channel, String job) {
    String command =
        "erebus ask --channel " + quoted(channel) + " --job " + quoted(job) + " \"TRUE\"";
    LOG.info("Erebus is watching. Ask with: {}", command);
    System.err.println("Erebus is watching. Put a condition on a missing result in place of TRUE:");
    System.err.println("  " + command);
  }

  private static String quoted(String word) {
    return word.matches("[\\w/.:@%+=,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
