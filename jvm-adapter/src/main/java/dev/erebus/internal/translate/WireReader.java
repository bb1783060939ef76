package dev.erebus.internal.translate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;

/** Reads what {@code translation/wire.rs} writes. */
public final class WireReader {
  private final ByteBuffer bytes;

  public WireReader(byte[] bytes) {
    this.bytes = ByteBuffer.wrap(bytes);
  }

  public boolean flag() {
    return bytes.get() != 0;
  }

  public OptionalLong bound() {
    return flag() ? OptionalLong.of(bytes.getLong()) : OptionalLong.empty();
  }

  public String text() {
    byte[] text = new byte[bytes.getInt()];
    bytes.get(text);
    return new String(text, UTF_8);
  }

  public <T> List<T> list(Supplier<T> element) {
    List<T> list = new ArrayList<>();
    for (int left = bytes.getInt(); left > 0; left--) {
      list.add(element.get());
    }
    return List.copyOf(list);
  }
}
