package dev.erebus.examples.lr;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;
import java.util.regex.Pattern;

/** Blanks the headings of a java.util.logging log and drops its levels. Other lines pass. */
final class LogMessages extends Reader {
  private static final String LEVEL = "INFO: ";
  private static final Pattern HEADING = Pattern.compile("\\p{L}.* \\d+:\\d\\d:\\d\\d .*");

  private final BufferedReader log;
  private CharBuffer line = CharBuffer.allocate(0);

  LogMessages(BufferedReader log) {
    this.log = log;
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    if (!line.hasRemaining()) {
      String next = log.readLine();
      if (next == null) {
        return -1;
      }
      line = CharBuffer.wrap(message(next) + "\n");
    }
    int count = Math.min(length, line.remaining());
    line.get(into, offset, count);
    return count;
  }

  private static String message(String line) {
    if (line.startsWith(LEVEL)) {
      return line.substring(LEVEL.length());
    }
    return HEADING.matcher(line).matches() ? "" : line;
  }

  @Override
  public void close() throws IOException {
    log.close();
  }
}
