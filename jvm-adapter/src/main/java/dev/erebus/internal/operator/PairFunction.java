package dev.erebus.internal.operator;

import static java.util.Objects.requireNonNull;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * The function of an interval join, telling of each pair before and after it has run. The operator
 * sees to the user's function's own state.
 */
final class PairFunction<L, R, O> extends ProcessJoinFunction<L, R, O>
    implements CheckpointListener {
  private static final long serialVersionUID = 1L;

  private final ProcessJoinFunction<L, R, O> function;
  transient @Nullable Listener listener;

  interface Listener {
    void pairing(Object left, long leftTimestamp, Object right, long rightTimestamp);

    void paired(Object left, long leftTimestamp, Object right, long rightTimestamp);
  }

  PairFunction(ProcessJoinFunction<L, R, O> function) {
    this.function = function;
  }

  @Override
  public void processElement(L left, R right, Context context, Collector<O> out) throws Exception {
    requireNonNull(listener)
        .pairing(left, context.getLeftTimestamp(), right, context.getRightTimestamp());
    function.processElement(left, right, context, out);
    listener.paired(left, context.getLeftTimestamp(), right, context.getRightTimestamp());
  }

  @Override
  public void setRuntimeContext(RuntimeContext context) {
    function.setRuntimeContext(context);
  }

  @Override
  public void open(OpenContext context) throws Exception {
    function.open(context);
  }

  @Override
  public void close() throws Exception {
    function.close();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    if (function instanceof CheckpointListener) {
      ((CheckpointListener) function).notifyCheckpointComplete(checkpoint);
    }
  }

  @Override
  public void notifyCheckpointAborted(long checkpoint) throws Exception {
    if (function instanceof CheckpointListener) {
      ((CheckpointListener) function).notifyCheckpointAborted(checkpoint);
    }
  }
}
