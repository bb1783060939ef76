package dev.erebus.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Input;
import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.bridge.NativeLibrary;
import dev.erebus.internal.bridge.NativeLog;
import dev.erebus.internal.bridge.NativePlanning;
import dev.erebus.internal.capture.Captures;
import dev.erebus.internal.channel.Address;
import dev.erebus.internal.channel.LooseFile;
import dev.erebus.internal.flink.StreamTypes;
import dev.erebus.internal.record.Redaction;
import dev.erebus.internal.runtime.Orders;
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
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has the engine check a job that is about to be submitted, and puts the probes in. */
final class Submission {
  private static final Logger LOG = LoggerFactory.getLogger(Submission.class);

  /** Run ids sort by time. */
  private static final DateTimeFormatter RUN_TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final Settings settings;

  Submission(Settings settings) {
    this.settings = settings;
  }

  /** For a dry run. */
  void writeGraph(StreamGraph graph, StreamTypes types, Declarations declarations, Path file) {
    Plan plan = plan(graph, types, declarations);
    try {
      // Flink would make room for it by deleting a folder of that name.
      if (file.getFileSystem().exists(file) && file.getFileSystem().getFileStatus(file).isDir()) {
        throw new IOException("it is a folder");
      }
      try (OutputStream out = LooseFile.create(file)) {
        out.write(plan.graphFile);
      }
    } catch (IOException e) {
      throw new Refusal("erebus.dry-run: cannot write " + file + ": " + e.getMessage());
    }
    System.err.println("Erebus wrote the job's graph, and submitted nothing. Check it with:");
    System.err.println("  erebus check --graph " + quoted(file.toString()));
  }

  /** Returns what takes the probes out again. */
  Runnable instrument(StreamGraph graph, StreamTypes types, Declarations declarations) {
    settings.requireKnownKeys();
    Address channel = settings.channel();
    Plan plan = plan(graph, types, declarations);
    Run run = new Run(plan.run, channel, settings.nativeDirectory(), plan.bytes, plan.orders);
    Runnable undo = plan.job.instrument(run);
    run.sendPlan(graph.getJobConfiguration());
    declarations.noteWatched(new RunReader(channel, plan.run));
    // A new JobManager runs main again, but recovers the first run and drops this one.
    announce(channel, settings.isApplicationMode() ? graph.getJobName() : plan.run);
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
      byte[] listed = Json.of(job.redacted(names)).getBytes(UTF_8);
      byte[] decided =
          submit(
              draft,
              job,
              (own, operators, mappings, functions, captures) ->
                  NativePlanning.redaction(own, operators, mappings, functions, captures, listed));
      job = new JobGraph(graph, types, new Redaction(decided));
    }
    return new Plan(id, job, new Input(submit(draft, job, NativePlanning::plan)));
  }

  /** The engine's plan for a run, and the reading of the job that it was made from. */
  private static final class Plan {
    final String run;
    final JobGraph job;
    final byte[] bytes;
    final byte[] graphFile;
    final Orders orders;

    Plan(String run, JobGraph job, Input planned) {
      this.run = run;
      this.job = job;
      bytes = planned.nextBytes();
      graphFile = planned.nextBytes();
      orders = new Orders(planned);
    }
  }

  private interface Engine {
    byte[] read(
        byte[] draft, byte[] operators, byte[] mappings, byte[] functions, Captures captures);
  }

  private byte[] submit(Map<String, Object> draft, JobGraph job, Engine engine) {
    NativeLibrary.load(settings.nativeDirectory());
    byte[] operators = Json.of(job.describe()).getBytes(UTF_8);
    Captures captures = new Captures();
    String functions = Json.of(settings.infers() ? job.code(captures) : List.of());
    byte[] mappings = settings.mappings();
    try {
      return engine.read(
          Json.of(draft).getBytes(UTF_8), operators, mappings, functions.getBytes(UTF_8), captures);
    } catch (IllegalArgumentException e) {
      throw new Refusal(e.getMessage());
    } finally {
      NativeLog.drain();
    }
  }

  /** On standard error, since standard output may be the job's sink. */
  private void announce(Address channel, String job) {
    String command =
        "erebus ask --channel "
            + quoted(channel.toString())
            + " --job "
            + quoted(job)
            + " \"TRUE\"";
    String storage = settings.describeStorage(channel);
    LOG.info("Erebus is watching. {} Ask with: {}", storage, command);
    System.err.println("Erebus is watching. " + storage);
    System.err.println(
        "To ask why a result is missing, replace TRUE with a condition that describes it:");
    System.err.println("  " + command);
  }

  private static String quoted(String word) {
    return word.matches("[\\w/.:@%+=,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
