package dev.erebus.examples.table;

import dev.erebus.examples.common.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the text files of a data set. */
public final class TextFiles {
  private TextFiles() {}

  /** Those in a folder whose names match in any case, with or without .gz, the plain ones first. */
  public static List<Path> named(Path folder, String pattern) {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().matches("(?i)" + pattern + "(\\.gz)?"))
          .sorted()
          .collect(Collectors.toList());
    } catch (IOException e) {
      throw new BadInputException("cannot list " + folder + "; expected a folder");
    }
  }
}
