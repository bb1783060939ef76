package dev.erebus.examples.table;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.examples.common.BadInputException;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** Opens text by its content, not its name: plain or gzip, UTF-8 or (with a BOM) UTF-16. */
public final class TextFiles {
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int GZIP_MAGIC = 0x1f8b;
  private static final int BOM = 0xfeff;
  private static final int SWAPPED_BOM = 0xfffe;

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

  public static BufferedReader open(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      String fault = Files.exists(file) ? " is not a regular file" : " does not exist";
      throw new BadInputException(file + fault + "; expected a text file, plain or gzip");
    }
    InputStream raw = Files.newInputStream(file);
    try {
      return decode(new BufferedInputStream(raw, BUFFER_BYTES));
    } catch (IOException e) {
      raw.close();
      throw e;
    }
  }

  private static BufferedReader decode(InputStream stored) throws IOException {
    InputStream bytes =
        peekTwoBytes(stored) == GZIP_MAGIC
            ? new BufferedInputStream(new GZIPInputStream(stored, BUFFER_BYTES))
            : stored;
    int start = peekTwoBytes(bytes);
    boolean wide = start == BOM || start == SWAPPED_BOM;
    BufferedReader text = new BufferedReader(new InputStreamReader(bytes, wide ? UTF_16 : UTF_8));
    text.mark(1);
    if (text.read() != BOM) {
      text.reset();
    }
    return text;
  }

  private static int peekTwoBytes(InputStream bytes) throws IOException {
    bytes.mark(2);
    int pair = bytes.read() << 8 | bytes.read();
    bytes.reset();
    return pair;
  }
}
