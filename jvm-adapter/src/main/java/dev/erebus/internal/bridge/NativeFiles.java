package dev.erebus.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.channel.Channel;
import java.io.IOException;

/** A channel as the Rust library reads it, through a method {@code supply(kind, path)}. */
public final class NativeFiles {
  private static final int FOLDER = 1;

  private NativeFiles() {}

  /** A folder's content is its names, joined by "/". Null if there is no such file. */
  public static byte[] fetch(Channel channel, int kind, byte[] path, int maxBytes)
      throws IOException {
    String text = new String(path, UTF_8);
    return kind == FOLDER
        ? String.join("/", channel.list(text)).getBytes(UTF_8)
        : channel.read(text, maxBytes);
  }
}
