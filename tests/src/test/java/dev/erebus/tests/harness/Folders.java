package dev.erebus.tests.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.luben.zstd.Zstd;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Reads what a job left on disk. */
public final class Folders {
  private Folders() {}

  public static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  /**
   * The names and bytes of all the files, with the text in segments as it was before compression.
   */
  public static String text(Path folder) throws IOException {
    StringBuilder all = new StringBuilder();
    for (Path file : files(folder)) {
      try {
        byte[] content = Files.readAllBytes(file);
        all.append(file).append(new String(content, ISO_8859_1));
        all.append(file.toString().endsWith(".segment") ? compressedText(content) : "");
      } catch (NoSuchFileException expected) {
        // A running job has replaced it.
      }
    }
    return all.toString();
  }

  private static String compressedText(byte[] segment) throws IOException {
    int headBytes = new String(segment, ISO_8859_1).indexOf('\n') + 1;
    StringBuilder text = new StringBuilder();
    for (JsonNode chunk :
        new ObjectMapper().readTree(segment, 0, headBytes).findParents("expands_to")) {
      int start = headBytes + chunk.required("start").asInt();
      byte[] frame = Arrays.copyOfRange(segment, start, start + chunk.required("bytes").asInt());
      text.append(
          new String(Zstd.decompress(frame, chunk.required("expands_to").asInt()), ISO_8859_1));
    }
    return text.toString();
  }

  /** The size of all the files, even while a job deletes some. */
  public static long bytes(File folder) {
    File[] entries = folder.listFiles();
    return entries == null ? folder.length() : Stream.of(entries).mapToLong(Folders::bytes).sum();
  }

  public static List<String> sortedLines(Path folder) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path file : files(folder)) {
      lines.addAll(Files.readAllLines(file));
    }
    lines.sort(null);
    return lines;
  }
}
