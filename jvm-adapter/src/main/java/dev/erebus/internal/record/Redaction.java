package dev.erebus.internal.record;

import dev.erebus.internal.bridge.Input;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the engine has decided is not to be recorded of each of a job's streams. */
public final class Redaction {
  public static final Redaction NONE = new Redaction(new byte[2 * Integer.BYTES]);

  private final SecretKeys keys;
  private final Map<List<Integer>, Set<String>> paths = new HashMap<>();

  /** Takes what {@code NativePlanning.redaction} returned. */
  public Redaction(byte[] decided) {
    Input in = new Input(decided);
    keys = new SecretKeys(in.nextTexts().toArray(new String[0]));
    for (int left = in.nextInt(); left > 0; left--) {
      List<Integer> stream = List.of(in.nextInt(), in.nextInt());
      paths.computeIfAbsent(stream, unused -> new HashSet<>()).add(in.nextText());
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
