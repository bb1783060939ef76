package dev.erebus.internal.flink;

import org.apache.flink.api.common.functions.FlatJoinFunction;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the function of a window join, and tells of each call. Flink takes the left tuples
 * in turn, each with all the right ones, so the count of calls says which pair is at hand.
 */
public final class JoinPairs
    implements JoinFunction<Object, Object, Object>, FlatJoinFunction<Object, Object, Object> {
  private static final long serialVersionUID = 1L;
  private static final String WRAPPED = "wrappedFunction";

  // It is made on the TaskManager, and never serialised.
  private final transient @Nullable Object holder;
  private final transient Object function;
  private final transient Runnable beforeCall;

  /**
   * Prepares to stand in for a join's function. {@code windowFunction} is that of a join's
   * operator.
   */
  public JoinPairs(Object windowFunction, Runnable beforeCall) {
    holder = Reflection.path(windowFunction, WRAPPED, WRAPPED);
    function = Reflection.get(holder, WRAPPED);
    this.beforeCall = beforeCall;
  }

  /**
   * Takes the function's place, or gives it back. Flink must find the user's own function whenever
   * it takes a snapshot or closes.
   */
  public void standIn(boolean isInPlace) {
    Reflection.set(holder, WRAPPED, isInPlace ? this : function);
  }

  @Override
  @SuppressWarnings("unchecked")
  public Object join(Object left, Object right) throws Exception {
    beforeCall.run();
    return ((JoinFunction<Object, Object, Object>) function).join(left, right);
  }

  @Override
  @SuppressWarnings("unchecked")
  public void join(Object left, Object right, Collector<Object> out) throws Exception {
    beforeCall.run();
    ((FlatJoinFunction<Object, Object, Object>) function).join(left, right, out);
  }
}
