package dev.erebus.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the engine has decided is not to be recorded of each of a job's streams. */
public final class Redaction {
  public static final Redaction NONE = new Redaction(new byte[Integer.BYTES]);

  private final SecretKeys keys;
  private final Map<List<Integer>, Set<String>> paths = new HashMap<>();

  /** Takes what {@code NativePlanning.redaction} returned. */
  public Redaction(byte[] decided) {
    ByteBuffer rest = ByteBuffer.wrap(decided);
    String[] secret = new String[rest.getInt()];
    Arrays.setAll(secret, unused -> text(rest));
    keys = new SecretKeys(secret);
    while (rest.hasRemaining()) {
      List<Integer> stream = List.of(rest.getInt(), rest.getInt());
      paths.computeIfAbsent(stream, unused -> new HashSet<>()).add(text(rest));
    }
  }

  private static String text(ByteBuffer rest) {
    byte[] text = new byte[rest.getInt()];
    rest.get(text);
    return new String(text, UTF_8);
  }

  public boolean isEmpty() {
    return keys.isEmpty();
  }

  /** The main output is number 0, and the side outputs follow in the engine's order. */
  public TupleShape applyTo(TupleShape shape, int operator, int output) {
    return isEmpty()
        ? shape
        : shape.redact(paths.getOrDefault(List.of(operator, output), Set.of()), keys);
  }
}
