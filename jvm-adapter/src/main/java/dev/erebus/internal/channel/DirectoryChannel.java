package dev.erebus.internal.channel;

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

/** A folder on any of Flink's file systems. */
final class DirectoryChannel implements Channel {
  /** Here an object appears only when it is whole, and a rename would be a copy. */
  private static final Set<String> OBJECT_STORES = Set.of("s3", "s3a", "s3p", "gs", "oss");

  private final Path folder;
  private final String temporaryName = "." + UUID.randomUUID() + ".tmp";
  private FileSystem files;

  DirectoryChannel(String location) {
    folder = new Path(location);
  }

  /** Not looked up on a task's thread, where Flink would close our streams with the task's. */
  private FileSystem files() throws IOException {
    if (files == null) {
      files = folder.getFileSystem();
    }
    return files;
  }

  @Override
  public long pollMillis() throws IOException {
    return files().isDistributedFS() ? 1000 : 50;
  }

  @Override
  public List<String> list(String path) throws IOException {
    List<String> names = new ArrayList<>();
    Path directory = path.isEmpty() ? folder : new Path(folder, path);
    FileStatus[] entries =
        files().exists(directory) ? files().listStatus(directory) : new FileStatus[0];
    if (entries == null) {
      throw new IOException("cannot list " + directory);
    }
    for (FileStatus entry : entries) {
      if (entry != null) {
        names.add(entry.getPath().getName());
      }
    }
    return names;
  }

  @Override
  public byte[] read(String path) throws IOException {
    try (InputStream in = files().open(new Path(folder, path))) {
      return in.readNBytes(MAX_READ_BYTES);
    } catch (FileNotFoundException e) {
      return null;
    }
  }

  /** A name stands for its content, so a file that another worker has written is left alone. */
  @Override
  public void write(String path, ThrowingConsumer<OutputStream, IOException> content)
      throws IOException {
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

  @Override
  public void delete(String path) throws IOException {
    files().delete(new Path(folder, path), false);
  }

  @Override
  public void deleteFolder(String path) throws IOException {
    files().delete(new Path(folder, path), true);
  }

  /** Flink owns the file system. */
  @Override
  public void close() {}
}
