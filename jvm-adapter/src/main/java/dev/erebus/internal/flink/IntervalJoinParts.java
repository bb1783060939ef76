package dev.erebus.internal.flink;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.co.IntervalJoinOperator;
import org.apache.flink.streaming.api.operators.co.IntervalJoinOperator.BufferEntry;
import org.apache.flink.util.OutputTag;

/** What one of Flink's interval joins is made of, and the private state of a running one. */
@SuppressWarnings("unchecked")
public final class IntervalJoinParts<L, R, O> implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Both bounds are included. */
  public final long lower;

  public final long upper;
  public final OutputTag<L> leftLateTag;
  public final OutputTag<R> rightLateTag;
  public final TypeSerializer<L> leftSerializer;
  public final TypeSerializer<R> rightSerializer;
  public final ProcessJoinFunction<L, R, O> function;

  public IntervalJoinParts(Object join) {
    lower = (Long) Reflection.get(join, "lowerBound");
    upper = (Long) Reflection.get(join, "upperBound");
    leftLateTag = (OutputTag<L>) Reflection.get(join, "leftLateDataOutputTag");
    rightLateTag = (OutputTag<R>) Reflection.get(join, "rightLateDataOutputTag");
    leftSerializer = (TypeSerializer<L>) Reflection.get(join, "leftTypeSerializer");
    rightSerializer = (TypeSerializer<R>) Reflection.get(join, "rightTypeSerializer");
    function = (ProcessJoinFunction<L, R, O>) Reflection.get(join, "userFunction");
  }

  public static <L> MapState<Long, List<BufferEntry<L>>> leftBuffer(
      IntervalJoinOperator<?, L, ?, ?> join) {
    return (MapState<Long, List<BufferEntry<L>>>) Reflection.get(join, "leftBuffer");
  }

  public static <R> MapState<Long, List<BufferEntry<R>>> rightBuffer(
      IntervalJoinOperator<?, ?, R, ?> join) {
    return (MapState<Long, List<BufferEntry<R>>>) Reflection.get(join, "rightBuffer");
  }

  public static InternalTimerService<?> timers(IntervalJoinOperator<?, ?, ?, ?> join) {
    return (InternalTimerService<?>) Reflection.get(join, "internalTimerService");
  }

  public static boolean cleansLeft(InternalTimer<?, String> timer) {
    return timer.getNamespace().equals("CLEANUP_LEFT");
  }
}
