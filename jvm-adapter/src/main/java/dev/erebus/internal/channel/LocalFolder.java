package dev.erebus.internal.channel;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Flink's local file system follows links as it deletes, and one may lead out of the channel. */
final class LocalFolder {
  private LocalFolder() {}

  /** Deletes a file, or a folder with all that is in it. Of a link, only the link. */
  static void delete(Path channel, String path) throws IOException {
    try {
      deleteWithin(channel, channel.resolve(path));
    } catch (NoSuchFileException expected) {
      // It has gone, or another is deleting it.
    }
  }

  private static void deleteWithin(Path channel, Path doomed) throws IOException {
    if (!doomed.getParent().toRealPath().startsWith(channel.toRealPath())) {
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
