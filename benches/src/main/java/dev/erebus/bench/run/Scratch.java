package dev.erebus.bench.run;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** A temporary folder, deleted on closing. */
public final class Scratch implements AutoCloseable {
  private final Path folder = Files.createTempDirectory("erebus-compare-");

  public Scratch() throws IOException {}

  public Path resolve(String name) {
    return folder.resolve(name);
  }

  @Override
  public void close() {
    delete(folder.toFile());
  }

  private static void delete(File file) {
    File[] children =
        Files.isDirectory(file.toPath(), LinkOption.NOFOLLOW_LINKS) ? file.listFiles() : null;
    for (File child : children == null ? new File[0] : children) {
      delete(child);
    }
    if (!file.delete() && file.exists()) {
      System.err.println("warning: could not delete " + file);
    }
  }
}
