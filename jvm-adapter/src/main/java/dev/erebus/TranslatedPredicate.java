package dev.erebus;

import dev.erebus.internal.bridge.Input;
import dev.erebus.internal.bridge.NativeTranslation;
import dev.erebus.internal.translate.Handle;
import dev.erebus.internal.translate.TupleEncoder;
import dev.erebus.internal.translate.ValueType;
import java.util.List;
import java.util.OptionalLong;

/**
 * A predicate on the tuples at one input. Every tuple that could lead to a matching result
 * satisfies it; so may others, if conditions were {@linkplain #ignored ignored}. Immutable and
 * thread-safe.
 */
public final class TranslatedPredicate {
  private static final long NO_TIME = Long.MIN_VALUE;

  /** How much of the original predicate survived translation. */
  public enum Match {
    /** Every condition. */
    EXACT,
    /** Some conditions were ignored. */
    PARTIAL,
    /** No condition on an attribute. */
    NONE
  }

  private final Handle translation;
  private final int inputId;
  private final String input;
  private final String text;
  private final Match match;
  private final boolean satisfiable;
  private final OptionalLong from;
  private final OptionalLong to;
  private final List<IgnoredCondition> ignored;
  private final ValueType tupleType;

  TranslatedPredicate(Handle translation, Input wire) {
    this.translation = translation;
    inputId = wire.nextInt();
    input = wire.nextText();
    text = wire.nextText();
    match = wire.next(Match.class);
    satisfiable = wire.nextFlag();
    from = bound(wire);
    to = bound(wire);
    ignored = wire.nextList(() -> new IgnoredCondition(wire.nextText(), wire.nextText()));
    tupleType = ValueType.ofTuple(wire);
  }

  private static OptionalLong bound(Input wire) {
    return wire.nextFlag() ? OptionalLong.of(wire.nextLong()) : OptionalLong.empty();
  }

  /** Returns the input's name, as {@link Translator#inputs} has it. */
  public String input() {
    return input;
  }

  /**
   * Returns a SQL condition on the input's attributes and {@code rowtime}. It may leave out gaps
   * between windows, which {@link #test(Object, long)} does heed.
   */
  public String text() {
    return text;
  }

  /** Returns how much of the original predicate is checked here. */
  public Match match() {
    return match;
  }

  /** Returns the conditions of the original predicate that are not checked here. */
  public List<IgnoredCondition> ignored() {
    return ignored;
  }

  /**
   * Returns whether translation showed that no tuple here can lead to a matching result. The time
   * range is then empty: {@link #from} equals {@link #to}.
   */
  public boolean isUnsatisfiable() {
    return !satisfiable;
  }

  /** Returns the start of the time range, inclusive, in epoch milliseconds; empty if unbounded. */
  public OptionalLong from() {
    return from;
  }

  /** Returns the end of the time range, exclusive, in epoch milliseconds; empty if unbounded. */
  public OptionalLong to() {
    return to;
  }

  /** As {@link #test(Object, long)} for a tuple whose time is unknown, and so cannot exclude it. */
  public boolean test(Object tuple) {
    return test(tuple, NO_TIME);
  }

  /**
   * Returns whether a tuple could lead to a matching result.
   *
   * <p>Each attribute of the input is read by its name: from a field of any visibility, else from a
   * public getter, or from a {@link java.util.Map}, where an absent key is NULL. So are nested
   * objects. An enum is its name, and a list is an array or a collection. Where the only attribute
   * is {@code value}, the tuple may be the value itself. What cannot be read, as when a getter
   * throws, is unknown and never excludes the tuple.
   *
   * @param timestamp the tuple's {@code rowtime}, in epoch milliseconds
   * @throws IllegalArgumentException if its class lacks an attribute, or a value has the wrong type
   */
  public boolean test(Object tuple, long timestamp) {
    byte[] attributes = TupleEncoder.encode(tupleType, tuple);
    return translation.use(
        handle -> NativeTranslation.testTuple(handle, inputId, timestamp, attributes));
  }

  /** Returns {@link #text}. */
  @Override
  public String toString() {
    return text;
  }
}
