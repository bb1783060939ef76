package dev.erebus.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the engine has decided is not to be recorded of each of a job's streams. */
public final class Redaction {
  public static final Redaction NONE = new Redaction(List.of(), new byte[0]);

  private final SecretKeys keys;
  private final Map<List<Integer>, Set<String>> paths = new HashMap<>();

  /** Takes the names of {@code erebus.redact}, and what {@code NativePlanning} made of them. */
  public Redaction(Collection<String> names, byte[] attributes) {
    keys = new SecretKeys(names);
    ByteBuffer rest = ByteBuffer.wrap(attributes);
    while (rest.hasRemaining()) {
      List<Integer> stream = List.of(rest.getInt(), rest.getInt());
      byte[] path = new byte[rest.getInt()];
      rest.get(path);
      paths.computeIfAbsent(stream, unused -> new HashSet<>()).add(new String(path, UTF_8));
    }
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
