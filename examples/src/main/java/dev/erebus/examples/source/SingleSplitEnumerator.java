package dev.erebus.examples.source;

import java.util.List;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Hands the whole feed to the first subtask. Its state is whether it has done so. */
final class SingleSplitEnumerator implements SplitEnumerator<Position, Boolean> {
  private final SplitEnumeratorContext<Position> context;
  private boolean assigned;

  SingleSplitEnumerator(SplitEnumeratorContext<Position> context, boolean assigned) {
    this.context = context;
    this.assigned = assigned;
  }

  @Override
  public void start() {}

  @Override
  public void addReader(int subtask) {
    if (subtask == 0 && !assigned) {
      context.assignSplit(Position.START, subtask);
      assigned = true;
    }
    context.signalNoMoreSplits(subtask);
  }

  @Override
  public void handleSplitRequest(int subtask, String host) {}

  /** Flink returns the split only if no checkpoint holds it, so it is still at the start. */
  @Override
  public void addSplitsBack(List<Position> splits, int subtask) {
    if (!splits.isEmpty()) {
      assigned = false;
    }
  }

  @Override
  public Boolean snapshotState(long checkpointId) {
    return assigned;
  }

  @Override
  public void close() {}

  static final class StateSerializer implements SimpleVersionedSerializer<Boolean> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Boolean assigned) {
      return new byte[] {(byte) (assigned ? 1 : 0)};
    }

    @Override
    public Boolean deserialize(int version, byte[] bytes) {
      return bytes[0] != 0;
    }
  }
}
