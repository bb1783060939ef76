package dev.erebus.internal.operator;

import static java.util.Objects.requireNonNull;

import java.util.function.BiConsumer;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.jspecify.annotations.Nullable;

/** The function of a {@code maxBy} or {@code minBy}, telling who lost to whom. */
final class Contest<T> implements ReduceFunction<T> {
  private static final long serialVersionUID = 1L;

  private final ReduceFunction<T> choose;

  /** Takes the loser and the winner. */
  transient @Nullable BiConsumer<Object, Object> listener;

  Contest(ReduceFunction<T> choose) {
    this.choose = choose;
  }

  @Override
  public T reduce(T one, T other) throws Exception {
    T winner = choose.reduce(one, other);
    requireNonNull(listener).accept(winner == one ? other : one, winner);
    return winner;
  }
}
