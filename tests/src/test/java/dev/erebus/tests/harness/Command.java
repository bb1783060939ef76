package dev.erebus.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A child process. Its output goes to files, so that it never waits for a reader. */
public final class Command implements AutoCloseable {
  public static final Path JDK = Path.of(System.getProperty("java.home"));
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Path out = Await.unchecked(() -> Files.createTempFile("erebus-test", ".out"));
  private final Path err = Await.unchecked(() -> Files.createTempFile("erebus-test", ".err"));
  private final Process process;

  /** What a process that has ended left behind. */
  public record Result(int exit, String out, String err) {
    public Result succeeded() {
      assertThat(exit).as(err).isZero();
      return this;
    }

    public JsonNode json() {
      assertThat(out).as(err).isNotBlank();
      return parse(out);
    }

    public List<JsonNode> jsonLines() {
      assertThat(exit).as(err).isNotEqualTo(2);
      return out.lines().map(Command::parse).toList();
    }
  }

  public Command(List<String> words) {
    this(new ProcessBuilder(words));
  }

  public Command(ProcessBuilder builder) {
    process =
        Await.unchecked(builder.redirectOutput(out.toFile()).redirectError(err.toFile())::start);
  }

  public static Result run(ProcessBuilder builder) {
    try (Command command = new Command(builder)) {
      return command.await();
    }
  }

  public static Result run(String... words) {
    try (Command command = new Command(List.of(words))) {
      return command.await();
    }
  }

  /** A new JVM with the class path and module options of this one. */
  public static Command java(Class<?> main, String... arguments) {
    return new Command(java(JDK, List.of(), List.of(), main.getName(), List.of(arguments)));
  }

  /** The same on another JDK, with more options, and with {@code jars} first on the class path. */
  public static ProcessBuilder java(
      Path jdk, List<String> options, List<String> jars, String main, List<String> arguments) {
    List<String> words = new ArrayList<>();
    words.add(jdk.resolve("bin/java").toString());
    words.add("@" + System.getProperty("test.jvm.options"));
    words.add("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    words.add("-XX:TieredStopAtLevel=1");
    words.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    words.addAll(options);
    String classPath =
        Stream.concat(jars.stream(), Stream.of(System.getProperty("test.classpath")))
            .collect(Collectors.joining(File.pathSeparator));
    words.addAll(List.of("-cp", classPath, main));
    words.addAll(arguments);
    return new ProcessBuilder(words);
  }

  public static JsonNode parse(String json) {
    return Await.unchecked(() -> JSON.readTree(json));
  }

  public long pid() {
    return process.pid();
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  public String outSoFar() {
    return Await.unchecked(() -> Files.readString(out));
  }

  public String errSoFar() {
    return Await.unchecked(() -> Files.readString(err));
  }

  public Result await() {
    int exit = Await.result(process.onExit()).exitValue();
    return new Result(exit, outSoFar(), errSoFar());
  }

  @Override
  public void close() {
    process.destroyForcibly();
    Await.unchecked(() -> Files.deleteIfExists(out) & Files.deleteIfExists(err));
  }
}
