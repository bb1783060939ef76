package dev.erebus.examples.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.sink2.SinkWriter;

/** Writes each result's {@code toString()} as a line; whole lines, so subtasks can share stdout. */
final class LineWriter<T> implements SinkWriter<T> {
  private static final int BUFFER_CHARS = 1 << 15;

  private final StringBuilder lines = new StringBuilder();
  private final OutputStream stream;
  private final Closeable onClose;

  LineWriter(OutputStream stream, Closeable onClose) {
    this.stream = stream;
    this.onClose = onClose;
  }

  @Override
  public void write(T result, Context context) throws IOException {
    lines.append(result).append('\n');
    if (lines.length() >= BUFFER_CHARS) {
      drain();
    }
  }

  /** A watermark follows each window's results, so they show promptly on a slow stream too. */
  @Override
  public void writeWatermark(Watermark watermark) throws IOException {
    drain();
  }

  @Override
  public void flush(boolean endOfInput) throws IOException {
    drain();
  }

  @Override
  public void close() throws IOException {
    try (onClose) {
      drain();
    }
  }

  private void drain() throws IOException {
    if (lines.length() > 0) {
      stream.write(lines.toString().getBytes(UTF_8));
      lines.setLength(0);
    }
  }
}
