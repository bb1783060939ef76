package dev.erebus.internal.runtime;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The folder that the tests of one JVM share as their channel. It is deleted when the JVM ends. */
public final class TemporaryChannel {
  private static @Nullable Path folder;

  private TemporaryChannel() {}

  public static synchronized String location() {
    if (folder == null) {
      try {
        folder = Files.createTempDirectory("erebus-test-").toAbsolutePath().normalize();
      } catch (IOException e) {
        throw new UncheckedIOException("cannot make a temporary channel; set erebus.channel", e);
      }
      Runtime.getRuntime().addShutdownHook(new Thread(TemporaryChannel::delete, "erebus-cleanup"));
    }
    return folder.toString();
  }

  private static synchronized void delete() {
    // A job that still runs would put its files back.
    Worker.stopAllOn(requireNonNull(folder).toString());
    try {
      FileUtils.deleteDirectory(folder.toFile());
    } catch (IOException e) {
      LoggerFactory.getLogger(TemporaryChannel.class).warn("Erebus could not delete {}", folder, e);
    }
  }
}
