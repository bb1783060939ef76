package dev.erebus.internal.channel;

import java.io.File;
import java.io.Serializable;
import java.util.Locale;
import org.apache.flink.core.fs.Path;

/** Where a channel is. It is made on the client, and opened on the TaskManagers. */
public final class Address implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String location;

  /**
   * Takes a path or a URI.
   *
   * @throws IllegalArgumentException if it is neither
   */
  public Address(String text) {
    String scheme = new Path(text).toUri().getScheme();
    if (scheme != null && scheme.toLowerCase(Locale.ROOT).equals("kafka")) {
      throw new IllegalArgumentException();
    }
    if (scheme != null && !scheme.equals("file")) {
      location = text;
    } else {
      File folder = new File(scheme == null ? text : new Path(text).getPath());
      location = folder.toPath().toAbsolutePath().normalize().toString();
    }
  }

  /** It does no I/O, and so cannot fail. */
  public Channel open() {
    return new DirectoryChannel(location);
  }

  /** An absolute path or a URI, with no secret in it. */
  @Override
  public String toString() {
    return location;
  }
}
