package dev.erebus.tests.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A child process. Its output goes to files, so that it never waits for a reader. */
public final class Command implements AutoCloseable {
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
    ProcessBuilder builder = new ProcessBuilder(words);
    process =
        Await.unchecked(builder.redirectOutput(out.toFile()).redirectError(err.toFile())::start);
  }

  public static Result run(String... words) {
    try (Command command = new Command(List.of(words))) {
      return command.await();
    }
  }

  /** A new JVM with the class path and module options of this one. */
  public static Command java(Class<?> main, String... arguments) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.add("@" + System.getProperty("test.jvm.options"));
    words.add("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    words.add("-XX:TieredStopAtLevel=1");
    words.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    words.addAll(List.of("-cp", System.getProperty("test.classpath"), main.getName()));
    words.addAll(List.of(arguments));
    return new Command(words);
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

  public Result await() {
    int exit = Await.result(process.onExit()).exitValue();
    return new Result(exit, outSoFar(), Await.unchecked(() -> Files.readString(err)));
  }

  @Override
  public void close() {
    process.destroyForcibly();
    Await.unchecked(() -> Files.deleteIfExists(out) & Files.deleteIfExists(err));
  }
}
