package dev.erebus.examples.common;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * The sinks that {@code --output} chooses from. They are lambdas because the one method of {@link
 * Sink} has a different parameter type in Flink 1.20 and 2.x.
 */
@SuppressWarnings("deprecation") // 1.20 deprecates that type, yet requires the method.
final class ResultSinks {
  private static final String PART_PREFIX = "part-";

  private ResultSinks() {}

  static <T> Sink<T> of(Optional<String> output) {
    if (output.isEmpty()) {
      return context -> new LineWriter<>(System.out, System.out::flush);
    }
    return output.get().equals("none") ? new DiscardingSink<>() : toFolder(Path.of(output.get()));
  }

  static <T> Sink<T> timed(Optional<String> output, LatencyProbe probe) {
    if (output.equals(Optional.of("none"))) {
      // Flink 1.20's DiscardingSink is not made to take the context that a lambda is given.
      return context -> probe.timed(new NoWriter<T>());
    }
    Sink<T> sink = of(output);
    return context -> probe.timed(sink.createWriter(context));
  }

  private static final class NoWriter<T> implements SinkWriter<T> {
    @Override
    public void write(T result, Context context) {}

    @Override
    public void flush(boolean endOfInput) {}

    @Override
    public void close() {}
  }

  private static <T> Sink<T> toFolder(Path folder) {
    prepare(folder);
    String location = folder.toAbsolutePath().toString();
    return context -> {
      String part = PART_PREFIX + context.getTaskInfo().getIndexOfThisSubtask();
      Path file = Files.createDirectories(Path.of(location)).resolve(part);
      // Appending keeps what an attempt wrote before a failover.
      OutputStream stream = Files.newOutputStream(file, CREATE, APPEND);
      return new LineWriter<>(stream, stream);
    };
  }

  private static void prepare(Path folder) {
    try (DirectoryStream<Path> parts =
        Files.newDirectoryStream(Files.createDirectories(folder), PART_PREFIX + "*")) {
      if (parts.iterator().hasNext()) {
        throw new BadInputException(
            folder + " holds the results of an earlier run; remove them or name another --output");
      }
    } catch (IOException e) {
      throw new BadInputException(
          "cannot make the folder " + folder + "; --output takes a writable folder, or 'none'");
    }
  }
}
