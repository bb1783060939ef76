package dev.erebus.internal.channel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/** The folder that the tests of one JVM share as their channel. It is deleted when the JVM ends. */
public final class TemporaryChannel {
  private static Path folder;

  private TemporaryChannel() {}

  public static synchronized String location() {
    if (folder == null) {
      try {
        folder = Files.createTempDirectory("erebus-test-").toAbsolutePath();
      } catch (IOException e) {
        throw new UncheckedIOException("cannot make a temporary channel; set erebus.channel", e);
      }
      Runtime.getRuntime().addShutdownHook(new Thread(TemporaryChannel::delete, "erebus-cleanup"));
    }
    return folder.toString();
  }

  private static synchronized void delete() {
    try {
      LocalFolder.delete(folder.getParent(), folder.getFileName().toString());
    } catch (IOException e) {
      LoggerFactory.getLogger(TemporaryChannel.class).warn("Erebus could not delete {}", folder, e);
    }
  }
}
