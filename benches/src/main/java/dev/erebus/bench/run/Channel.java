package dev.erebus.bench.run;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A run's channel, as the erebus command shows it. */
public record Channel(Path folder) {
  private static final int ERROR_STATUS = 2;

  /** The id of the question in {@code erebus.ask}. */
  public static final String STARTUP = "startup";

  public JsonNode erebus(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(Dist.COMMAND.toString()));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--channel", folder.toString(), "--format", "json"));
    Path errors = folder.resolveSibling("command-errors");
    Process process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (process.waitFor() == ERROR_STATUS || output.isBlank()) {
      throw new BenchException(
          "erebus " + arguments[0] + " failed: " + Files.readString(errors).strip());
    }
    return Json.MAPPER.readTree(output);
  }

  /** The entry of {@code erebus jobs} for the one job here. */
  public JsonNode status() throws IOException, InterruptedException {
    JsonNode runs = erebus("jobs");
    if (runs.size() != 1) {
      throw new BenchException(
          "the program ran " + runs.size() + " jobs with Erebus; it must run one");
    }
    return runs.get(0);
  }

  /** A field of an answer, such as {@code count}, over all inputs. */
  public static long total(JsonNode answer, String field) {
    return answer
        .path("operators")
        .valueStream()
        .mapToLong(input -> input.path(field).asLong())
        .sum();
  }

  /** When the job last wrote to a folder of its run, in seconds since the epoch; NaN if never. */
  public double lastWrite(String subfolder) throws IOException {
    double newest = Double.NaN;
    for (Path run : list(folder)) {
      for (Path file : list(run.resolve(subfolder))) {
        double written = file.toFile().lastModified() / 1e3;
        newest = written <= newest ? newest : written;
      }
    }
    return newest;
  }

  /**
   * Has the disk take the new files of tuples, so that the kernel does not do that in another job's
   * turn. They are added to those that are {@code done}.
   */
  void flush(Set<Path> done) throws IOException {
    List<Path> folders = new ArrayList<>();
    for (Path run : list(folder)) {
      folders.addAll(list(run.resolve("archive")));
      list(run.resolve("answers")).forEach(answer -> folders.add(answer.resolve("tuples")));
    }
    for (Path each : folders) {
      for (Path file : list(each).stream().filter(done::add).toList()) {
        try (FileChannel opened = FileChannel.open(file)) {
          opened.force(false);
        } catch (NoSuchFileException expected) {
          // It has expired.
        }
      }
    }
  }

  private static List<Path> list(Path parent) throws IOException {
    if (!Files.isDirectory(parent)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(parent)) {
      return files.filter(file -> !file.getFileName().toString().startsWith(".")).toList();
    }
  }
}
