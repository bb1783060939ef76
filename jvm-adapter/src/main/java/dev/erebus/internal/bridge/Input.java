package dev.erebus.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Reads, in order, the values that the library's {@code Output} has written. */
public final class Input {
  private final ByteBuffer rest;

  public Input(byte[] written) {
    rest = ByteBuffer.wrap(written);
  }

  public int nextInt() {
    return rest.getInt();
  }

  public long nextLong() {
    return rest.getLong();
  }

  public boolean nextFlag() {
    return rest.get() != 0;
  }

  public byte[] nextBytes() {
    byte[] bytes = new byte[nextInt()];
    rest.get(bytes);
    return bytes;
  }

  public String nextText() {
    return new String(nextBytes(), UTF_8);
  }

  public List<String> nextTexts() {
    return nextList(this::nextText);
  }

  /** A constant goes by its name, so one that only the library knows is an error. */
  public <E extends Enum<E>> E next(Class<E> type) {
    return Enum.valueOf(type, nextText());
  }

  /** Reads a list. {@code item} reads one item from this input. */
  public <T> List<T> nextList(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    for (int left = nextInt(); left > 0; left--) {
      items.add(item.get());
    }
    return List.copyOf(items);
  }
}
