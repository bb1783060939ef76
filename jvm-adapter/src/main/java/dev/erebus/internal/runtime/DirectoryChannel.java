package dev.erebus.internal.runtime;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.util.function.ThrowingConsumer;

/** A run's folder on any of Flink's file systems. One thread uses it. */
final class DirectoryChannel {
  private static final int MAX_EXPECTATION_BYTES = 4 << 20;

  /** Here an object appears only when it is whole, and a rename would be a copy. */
  private static final Set<String> OBJECT_STORES = Set.of("s3", "s3a", "s3p", "gs", "oss");

  private final Path folder;
  private final String temporaryName = "." + UUID.randomUUID() + ".tmp";
  private FileSystem files;

  DirectoryChannel(String channel, String run) {
    folder = new Path(channel, run);
  }

  /** Not looked up on a task's thread, where Flink would close our streams with the task's. */
  private FileSystem files() throws IOException {
    if (files == null) {
      files = folder.getFileSystem();
    }
    return files;
  }

  long pollMillis() throws IOException {
    return files().isDistributedFS() ? 1000 : 50;
  }

  List<String> list(String path) throws IOException {
    List<String> names = new ArrayList<>();
    Path directory = new Path(folder, path);
    FileStatus[] entries =
        files().exists(directory) ? files().listStatus(directory) : new FileStatus[0];
    if (entries == null) {
      throw new IOException("cannot list " + directory);
    }
    for (FileStatus entry : entries) {
      if (entry != null && !entry.isDir()) {
        names.add(entry.getPath().getName());
      }
    }
    return names;
  }

  /** Null if it has gone. */
  byte[] read(String path) throws IOException {
    try (InputStream in = files().open(new Path(folder, path))) {
      return in.readNBytes(MAX_EXPECTATION_BYTES);
    } catch (FileNotFoundException e) {
      return null;
    }
  }

  /** A name stands for its content, so a file that another worker has written is left alone. */
  void write(String path, ThrowingConsumer<OutputStream, IOException> content) throws IOException {
    Path target = new Path(folder, path);
    boolean isAtomic = OBJECT_STORES.contains(String.valueOf(folder.toUri().getScheme()));
    Path written = isAtomic ? target : new Path(target.getParent(), temporaryName);
    try (OutputStream out = files().create(written, FileSystem.WriteMode.OVERWRITE)) {
      content.accept(out);
    }
    if (!isAtomic && (files().exists(target) || !files().rename(written, target))) {
      files().delete(written, false);
      if (!files().exists(target)) {
        throw new IOException("cannot rename " + written + " to " + target);
      }
    }
  }

  void delete(String path) throws IOException {
    files().delete(new Path(folder, path), false);
  }
}
