package dev.erebus.bench.run;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** A job in a JVM of its own, with a fresh channel. Closing kills it and deletes its files. */
public final class JobProcess implements AutoCloseable {
  private static final double LONGEST_START_SECONDS = 120;
  private static final double POLL_SECONDS = 0.05;

  private final Scratch scratch = new Scratch();
  private final Thread cleanUpOnInterrupt = new Thread(this::cleanUp);
  private final Process process;
  private final double startedAt = now();

  private JobProcess(Job job, String mode) throws IOException {
    Properties settings = new Properties();
    settings.putAll(job.settings());
    settings.put("erebus.channel", channel().folder().toString());
    try (Writer writer = Files.newBufferedWriter(scratch.resolve("settings"))) {
      settings.store(writer, null);
    }
    List<String> command =
        new ArrayList<>(List.of(Dist.JAVA.toString(), "@" + Dist.FLINK_JVM_OPTIONS));
    command.add("-Djava.io.tmpdir=" + Files.createDirectory(scratch.resolve("tmp")));
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=off");
    command.add("-Dorg.slf4j.simpleLogger.log.dev.erebus=warn");
    command.addAll(job.jvmOptions());
    command.addAll(List.of("-cp", Dist.measured(job.classPath()), "dev.erebus.bench.agent.Agent"));
    command.addAll(List.of(scratch.resolve("").toString(), mode, job.mainClass()));
    command.addAll(job.arguments());
    process =
        new ProcessBuilder(command)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(scratch.resolve("errors").toFile())
            .start();
    process.getOutputStream().close();
    Runtime.getRuntime().addShutdownHook(cleanUpOnInterrupt);
  }

  public static JobProcess timed(Job job) throws IOException {
    return new JobProcess(job, "timed");
  }

  public static JobProcess digesting(Job job) throws IOException {
    return new JobProcess(job, "digest");
  }

  /** On the samples' clock. */
  public static double now() {
    Instant now = Instant.now();
    return now.getEpochSecond() + now.getNano() / 1e9;
  }

  public Channel channel() {
    return new Channel(scratch.resolve("channel"));
  }

  /** Returns whether the job ended within that time, and throws if it failed. */
  public boolean awaitEnd(double seconds) throws IOException, InterruptedException {
    boolean hasEnded = process.waitFor((long) (seconds * 1000), TimeUnit.MILLISECONDS);
    if (hasEnded && process.exitValue() != 0) {
      throw new BenchException(
          "the job failed with status " + process.exitValue() + ":\n" + JobErrors.digest(errors()));
    }
    return hasEnded;
  }

  public void awaitFirstTuple() throws IOException, InterruptedException {
    boolean hasBegun = false;
    while (!hasBegun) {
      hasBegun = awaitFirstTuple(POLL_SECONDS);
    }
  }

  /** Returns whether one has been emitted by then, and throws if none will be. */
  boolean awaitFirstTuple(double seconds) throws IOException, InterruptedException {
    boolean hasEnded = awaitEnd(seconds);
    boolean hasBegun = timeline().samples().stream().anyMatch(sample -> sample.tuples() > 0);
    if (!hasBegun && (hasEnded || now() > startedAt + LONGEST_START_SECONDS)) {
      throw new BenchException(
          "no source emitted a tuple. The program must run a job on"
              + " StreamExecutionEnvironment.getExecutionEnvironment(), with enough input to"
              + " measure.\n"
              + JobErrors.digest(errors()));
    }
    return hasBegun;
  }

  long pid() {
    return process.pid();
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Ends the JVM at once, so that no flush of history is waited for. */
  public void halt() {
    process.destroyForcibly().onExit().join();
  }

  /** A run in which Erebus gave up would flatter it. */
  public void requireErebusOn() throws IOException {
    String errors = errors();
    if (errors.contains("Erebus is off") || errors.contains("Erebus has stopped")) {
      throw new BenchException("Erebus did not watch the whole run:\n" + JobErrors.digest(errors));
    }
  }

  public Timeline timeline() throws IOException {
    Path file = scratch.resolve("samples");
    String text = Files.exists(file) ? Files.readString(file) : "";
    return new Timeline(
        text.substring(0, text.lastIndexOf('\n') + 1).lines().map(Sample::parse).toList());
  }

  /** By sink, its count of tuples, a space and their digest. The job must have ended. */
  public Map<String, String> digests() throws IOException {
    Properties file = new Properties();
    try (Reader reader = Files.newBufferedReader(scratch.resolve("digests"))) {
      file.load(reader);
    }
    Map<String, String> digests = new TreeMap<>();
    file.stringPropertyNames().forEach(sink -> digests.put(sink, file.getProperty(sink)));
    return digests;
  }

  @Override
  public void close() {
    cleanUp();
    Runtime.getRuntime().removeShutdownHook(cleanUpOnInterrupt);
  }

  private void cleanUp() {
    halt();
    scratch.close();
  }

  private String errors() throws IOException {
    return new String(Files.readAllBytes(scratch.resolve("errors")), StandardCharsets.UTF_8);
  }
}
