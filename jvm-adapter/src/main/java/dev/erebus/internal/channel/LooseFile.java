package dev.erebus.internal.channel;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/** A file that the user names outside any channel, such as a dry run's graph. */
public final class LooseFile {
  private LooseFile() {}

  /** Opens it to be overwritten. A new local one is no more open than its folder or the umask. */
  public static OutputStream create(Path file) throws IOException {
    FileSystem files = file.getFileSystem();
    if (LocalFolder.isLocal(files) && !files.exists(file)) {
      java.nio.file.Path local = LocalFolder.pathOf(file).toAbsolutePath();
      files.mkdirs(new Path(String.valueOf(local.getParent())));
      Set<PosixFilePermission> allowed = PosixFilePermissions.fromString("rw-rw-rw-");
      allowed.retainAll(Files.getPosixFilePermissions(local.getParent()));
      Files.createFile(local, PosixFilePermissions.asFileAttribute(allowed));
    }
    return files.create(file, FileSystem.WriteMode.OVERWRITE);
  }
}
