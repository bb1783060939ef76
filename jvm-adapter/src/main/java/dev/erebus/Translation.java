package dev.erebus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.erebus.internal.bridge.Input;
import dev.erebus.internal.bridge.NativeTranslation;
import dev.erebus.internal.translate.Handle;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** One predicate, translated for every input of a graph. Immutable and thread-safe. */
public final class Translation {
  private final Handle translation;
  private final List<String> inputs;
  private final Map<String, TranslatedPredicate> found = new ConcurrentHashMap<>();

  Translation(Handle translation, List<String> inputs) {
    this.translation = translation;
    this.inputs = inputs;
  }

  /**
   * Returns the predicate for the tuples that arrive at an input.
   *
   * @param input an operator such as {@code F3}, or a side of one such as {@code J1.left}
   * @throws IllegalArgumentException if there is no such input
   */
  public TranslatedPredicate at(String input) {
    return found.computeIfAbsent(requireNonNull(input, "input"), this::find);
  }

  /** Returns a line for each input, with its predicate, for people to read. */
  @Override
  public String toString() {
    return inputs.stream().map(input -> input + ": " + at(input)).collect(Collectors.joining("\n"));
  }

  private TranslatedPredicate find(String input) {
    byte[] reference = input.getBytes(UTF_8);
    byte[] described =
        translation.use(handle -> NativeTranslation.describeInput(handle, reference));
    return new TranslatedPredicate(translation, new Input(described));
  }
}
