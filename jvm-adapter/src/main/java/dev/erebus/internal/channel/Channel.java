package dev.erebus.internal.channel;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Where files are kept for the erebus command. Paths are relative to the channel, and joined by
 * "/". One thread uses it, and tries again after any failure.
 */
public interface Channel extends Closeable {
  /** A job reads no more of a file, whatever its size. */
  int MAX_READ_BYTES = 4 << 20;

  /** How long to wait before looking again for questions. */
  long pollMillis() throws IOException;

  /** The free space of the disk that it is on, or -1 if it has no disk of its own. */
  default long freeBytes() throws IOException {
    return -1;
  }

  /** The names of the files and folders in a folder, and none if there is no such folder. */
  List<String> list(String folder) throws IOException;

  /**
   * The start of a file's content, or null if there is no such file. One that was written empty may
   * hold a line break.
   */
  byte[] read(String path, int maxBytes) throws IOException;

  default byte[] read(String path) throws IOException {
    return read(path, MAX_READ_BYTES);
  }

  /** Writes a file. No reader ever sees a part of it. A path always stands for the same content. */
  void write(String path, ThrowingConsumer<OutputStream, IOException> content) throws IOException;

  /** A file that is not there is no error. */
  void delete(String path) throws IOException;

  /** With all that is in it. */
  void deleteFolder(String folder) throws IOException;
}
