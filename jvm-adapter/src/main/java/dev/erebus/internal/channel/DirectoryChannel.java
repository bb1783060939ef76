package dev.erebus.internal.channel;

import java.io.FileNotFoundException;
import java.io.FilterOutputStream;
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
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** A folder on any of Flink's file systems. Each request to an object store is paid for. */
final class DirectoryChannel implements Channel {
  /** Here an object appears only when it is whole, and a rename would be a copy. */
  private static final Set<String> OBJECT_STORES = Set.of("s3", "s3a", "s3p", "gs", "oss");

  private static final int LISTING_ATTEMPTS = 20;
  private static final int WRITING_ATTEMPTS = 3;

  private final Path folder;
  private final String temporaryName = "." + UUID.randomUUID() + ".tmp";
  private final Watchdog watchdog = new Watchdog();
  private @Nullable FileSystem files;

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

  private boolean isObjectStore() {
    return OBJECT_STORES.contains(String.valueOf(folder.toUri().getScheme()));
  }

  private <T> T bounded(SupplierWithException<T, IOException> action) throws IOException {
    return files().isDistributedFS() ? watchdog.call(action) : action.get();
  }

  @Override
  public long pollMillis() throws IOException {
    return files().isDistributedFS() ? 1000 : 50;
  }

  @Override
  public long freeBytes() throws IOException {
    return LocalFolder.isLocal(files()) ? LocalFolder.freeBytes(LocalFolder.pathOf(folder)) : -1;
  }

  @Override
  public List<String> list(String path) throws IOException {
    Path directory = path.isEmpty() ? folder : new Path(folder, path);
    List<String> names = new ArrayList<>();
    for (FileStatus entry : bounded(() -> entries(directory))) {
      if (entry != null) {
        names.add(entry.getPath().getName());
      }
    }
    return names;
  }

  /**
   * File systems tell of a missing folder by no entries, by null or by an exception. They throw the
   * same when an entry goes as they list it, and then "none" would withdraw every question.
   */
  private FileStatus[] entries(Path directory) throws IOException {
    for (int attempt = 0; attempt < LISTING_ATTEMPTS; attempt++) {
      try {
        FileStatus[] entries = files().listStatus(directory);
        if (entries != null) {
          return entries;
        }
      } catch (FileNotFoundException expected) {
        // Either the folder is missing, or the next attempt will do.
      }
      if (!files().exists(directory)) {
        return new FileStatus[0];
      }
    }
    throw new IOException("cannot list " + directory);
  }

  @Override
  public byte[] read(String path, int maxBytes) throws IOException {
    Path file = new Path(folder, path);
    return bounded(
        () -> {
          try (InputStream in = files().open(file)) {
            return in.readNBytes(maxBytes);
          } catch (FileNotFoundException e) {
            return null;
          } catch (IOException | RuntimeException e) {
            // Some open a file only when it is read, and then report its absence as they like.
            if (files().exists(file)) {
              throw e;
            }
            return null;
          }
        });
  }

  @Override
  public void write(String path, ThrowingConsumer<OutputStream, IOException> content)
      throws IOException {
    bounded(
        () -> {
          if (isObjectStore()) {
            create(new Path(folder, path), content);
          } else {
            createAndRename(path, content);
          }
          return null;
        });
  }

  /** The command may delete an answer's folder at any step, and that is no fault. */
  private void createAndRename(String path, ThrowingConsumer<OutputStream, IOException> content)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        if (LocalFolder.isLocal(files())) {
          LocalFolder.write(LocalFolder.pathOf(folder), path, content);
        } else {
          Path target = new Path(folder, path);
          Path written = new Path(target.getParent(), temporaryName);
          create(written, content);
          rename(written, target);
        }
        return;
      } catch (IOException e) {
        if (attempt == WRITING_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** A stream cannot be aborted, so closing it stores what it has, even on a full disk. */
  private void create(Path file, ThrowingConsumer<OutputStream, IOException> content)
      throws IOException {
    boolean isWhole = false;
    OutputStream created = files().create(file, FileSystem.WriteMode.OVERWRITE);
    try (Metered out = new Metered(created)) {
      content.accept(out);
      if (out.isEmpty && isObjectStore()) {
        // flink-s3-fs-native takes an empty object for a folder, and cannot delete it.
        out.write('\n');
      }
      isWhole = true;
    } catch (IOException | RuntimeException e) {
      try {
        if (!isWhole) {
          files().delete(file, false);
        }
      } catch (IOException another) {
        e.addSuppressed(another);
      }
      throw e;
    }
  }

  /** A name stands for its content, so a file that another worker has written is left alone. */
  private void rename(Path written, Path target) throws IOException {
    if (files().exists(target) || !files().rename(written, target)) {
      files().delete(written, false);
      if (!files().exists(target)) {
        throw new IOException("cannot rename " + written + " to " + target);
      }
    }
  }

  @Override
  public void delete(String path) throws IOException {
    remove(path, false);
  }

  @Override
  public void deleteFolder(String path) throws IOException {
    remove(path, true);
  }

  private void remove(String path, boolean isFolder) throws IOException {
    if (LocalFolder.isLocal(files())) {
      LocalFolder.delete(LocalFolder.pathOf(folder), path);
    } else {
      bounded(
          () -> {
            if (isFolder) {
              // An archive may hold a hundred thousand files.
              watchdog.allowForManyFiles();
            }
            return files().delete(new Path(folder, path), isFolder);
          });
    }
  }

  /** Leaves the file system open, since Flink owns it. */
  @Override
  public void close() {
    watchdog.close();
  }

  private final class Metered extends FilterOutputStream {
    private boolean isEmpty = true;

    Metered(OutputStream out) {
      super(out);
    }

    @Override
    public void write(int oneByte) throws IOException {
      write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      isEmpty &= length == 0;
      watchdog.allowFor(length);
      out.write(bytes, offset, length);
    }
  }
}
