package dev.erebus.internal.flink;

import dev.erebus.internal.operator.LinkedOperator;
import dev.erebus.internal.operator.LinkedOperator.Scope;
import dev.erebus.internal.operator.LinkedPair;
import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.RichFunction;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InputSelectable;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;

/** How an operator's outputs can be linked to its inputs, in the words of the graph file. */
final class Linking {
  private Linking() {}

  /** Null where there is no need, or no safe way. */
  static String of(StreamNode node, Object operator, Object kind) {
    if (Reflection.isFlinks(operator, "WindowOperator", "WindowOperatorFactory")) {
      WindowParts<?, ?, ?, ?, ?> parts = new WindowParts<>(operator);
      return parts.followsTimestamps() ? "window" : parts.firesByTime() ? "placed" : "triggered";
    }
    if (Reflection.isFlinks(operator, "IntervalJoinOperator")) {
      return kind.equals("join") ? "interval" : null;
    }
    if (!canStandIn(operator)) {
      return null;
    }
    if (isRolling(operator)) {
      return "rolling";
    }
    switch (kind.toString()) {
      case "map":
        return mayKeepState(node, operator) || isAsync(operator) ? "earlier" : "call";
      case "aggregate":
      case "join":
      case "keyed":
      case "opaque":
        return "earlier";
      default:
        return null;
    }
  }

  /** Whether Flink gives its function any state: by key, or of the subtask. */
  static boolean mayKeepState(StreamNode node, Object operator) {
    Object function = Reflection.path(operator, "userFunction");
    return function instanceof CheckpointedFunction
        || function instanceof RichFunction && node.getStateKeySerializer() != null;
  }

  /** For an operator that is not watched in any other way. */
  static MonitoredFactory.Wrapper wrapper(Object operator, Object kind) {
    if (operator instanceof TwoInputStreamOperator) {
      return LinkedPair::new;
    }
    boolean staysInKey = kind.equals("aggregate") || kind.equals("join");
    Scope scope = isRolling(operator) ? Scope.ROLLING : staysInKey ? Scope.KEY : Scope.SUBTASK;
    return (maker, watch) -> new LinkedOperator<>(maker, watch, scope);
  }

  private static boolean isRolling(Object operator) {
    return Reflection.isFlinks(
        operator, "StreamGroupedReduceOperator", "BatchGroupedReduceOperator");
  }

  private static boolean isAsync(Object operator) {
    return Reflection.isFlinks(operator, "AsyncWaitOperatorFactory");
  }

  /** Flink treats some operators by their class, which a stand-in would hide. */
  static boolean canStandIn(Object operator) {
    if (isAsync(operator) || Reflection.isFlinks(operator, "EvictingWindowOperatorFactory")) {
      return true;
    }
    return operator instanceof AbstractStreamOperator
        && operator instanceof OneInputStreamOperator != operator instanceof TwoInputStreamOperator
        && !(operator instanceof InputSelectable)
        && isPlain(operator.getClass());
  }

  /**
   * SQL, CEP and async state have packages of their own. Flink also looks for an override of how
   * the key is set, and without one may leave that call out.
   */
  private static boolean isPlain(Class<?> type) {
    for (Class<?> at = type; at != AbstractStreamOperator.class; at = at.getSuperclass()) {
      String name = at.getName();
      if (name.startsWith("org.apache.flink.") && !name.startsWith("org.apache.flink.streaming.")
          || Stream.of(at.getDeclaredMethods()).anyMatch(Linking::setsKey)) {
        return false;
      }
    }
    return true;
  }

  private static boolean setsKey(Method method) {
    return method.getName().startsWith("setKeyContextElement");
  }
}
