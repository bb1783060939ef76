package dev.erebus.internal.channel;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.local.LocalFileSystem;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Writes and deletes in a channel that is a local or mounted folder. Flink's local file system will
 * not do: it leaves permissions to the umask, and follows links as it deletes.
 */
final class LocalFolder {
  private static final FileAttribute<?> PRIVATE_FOLDER =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));
  private static final FileAttribute<?> PRIVATE_FILE =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

  private LocalFolder() {}

  static boolean isLocal(FileSystem files) {
    return "file".equals(files.getUri().getScheme());
  }

  static Path pathOf(org.apache.flink.core.fs.Path path) {
    return LocalFileSystem.getSharedInstance().pathToFile(path).toPath();
  }

  /** The free space of the channel's disk, or -1 if the file system tells no size. */
  static long freeBytes(Path channel) {
    File folder = channel.toFile();
    return folder.getTotalSpace() > 0 ? folder.getUsableSpace() : -1;
  }

  /** Writes a file that has the channel's own access. A missing channel is made, for us alone. */
  static void write(Path channel, String path, ThrowingConsumer<OutputStream, IOException> content)
      throws IOException {
    createChannel(channel);
    FolderAccess access = new FolderAccess(channel);
    Path target = channel.resolve(path);
    createFolder(requireNonNull(target.getParent()), channel, access);
    Path draft = Files.createFile(draftBeside(target), PRIVATE_FILE);
    try {
      // The streams of Files would take some of Flink's direct memory.
      try (OutputStream out = new FileOutputStream(draft.toFile())) {
        content.accept(out);
      }
      access.giveToFile(draft);
      putInPlace(draft, target);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static void createChannel(Path channel) throws IOException {
    if (Files.isDirectory(channel)) {
      return;
    }
    if (!Files.isDirectory(requireNonNull(channel.getParent()))) {
      Files.createDirectories(channel.getParent());
    }
    Files.createDirectories(channel, PRIVATE_FOLDER);
  }

  /** It is made under another name, so that no other user finds it before they may enter it. */
  private static void createFolder(Path folder, Path channel, FolderAccess access)
      throws IOException {
    if (folder.equals(channel) || Files.isDirectory(folder)) {
      return;
    }
    createFolder(requireNonNull(folder.getParent()), channel, access);
    Path draft = Files.createDirectory(draftBeside(folder), PRIVATE_FOLDER);
    try {
      access.giveToFolder(draft);
      putInPlace(draft, folder);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static Path draftBeside(Path target) {
    return target.resolveSibling("." + UUID.randomUUID() + ".tmp");
  }

  /** A name stands for its content, so what another writer has put there is left alone. */
  private static void putInPlace(Path draft, Path target) throws IOException {
    try {
      Files.move(draft, target);
    } catch (IOException e) {
      if (!Files.exists(target)) {
        throw e;
      }
    }
  }

  /** Deletes a file, or a folder with all that is in it. Of a link, only the link. */
  static void delete(Path channel, String path) throws IOException {
    try {
      deleteWithin(channel, channel.resolve(path));
    } catch (NoSuchFileException expected) {
      // It has gone, or another is deleting it.
    }
  }

  private static void deleteWithin(Path channel, Path doomed) throws IOException {
    if (!requireNonNull(doomed.getParent()).toRealPath().startsWith(channel.toRealPath())) {
      throw new IOException(doomed + " is behind a link that leads out of the channel");
    }
    List<Path> innermostFirst;
    try (Stream<Path> all = Files.walk(doomed)) {
      innermostFirst = all.sorted(Comparator.reverseOrder()).collect(Collectors.toList());
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    for (Path each : innermostFirst) {
      Files.deleteIfExists(each);
    }
  }
}
