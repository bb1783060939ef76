package dev.erebus.internal.operator;

import dev.erebus.internal.runtime.Reason;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.streaming.api.operators.co.IntervalJoinOperator.BufferEntry;

/**
 * One input of an interval join. Flink keeps a flag with each waiting tuple and never sets it. We
 * set it once the tuple has led to an output, so the verdict survives a restore.
 */
final class IntervalSide<T> {
  private final MapState<Long, List<BufferEntry<T>>> buffer;
  private final Tap unmatched;
  private final Tap paired;
  private final Tap late;

  /** The timestamps of this side's tuples in the outputs for the tuple at hand. */
  private long[] joined = new long[16];

  private int joinedCount;

  IntervalSide(
      MapState<Long, List<BufferEntry<T>>> buffer, Recorder recorder, int side, int lateBit) {
    this.buffer = buffer;
    unmatched = recorder.tap(side, Reason.UNMATCHED);
    paired = recorder.tap(side, Reason.PAIRED);
    late = recorder.tap(side, Reason.LATE, lateBit);
  }

  void late(Object key, Object tuple, long timestamp, long watermark) {
    late.key(key).watermark(watermark).record(tuple, timestamp);
  }

  /** Flink is going through the state, so the flag has to wait for {@link #flagJoined}. */
  void joined(long timestamp) {
    if (joinedCount == 0 || joined[joinedCount - 1] != timestamp) {
      joined = joinedCount < joined.length ? joined : Arrays.copyOf(joined, 2 * joinedCount);
      joined[joinedCount++] = timestamp;
    }
  }

  void flagJoined() throws Exception {
    while (joinedCount > 0) {
      long timestamp = joined[--joinedCount];
      List<BufferEntry<T>> bucket = buffer.get(timestamp);
      // Tuples are appended, so if the last has the flag, all have.
      if (bucket != null && !bucket.get(bucket.size() - 1).hasBeenJoined()) {
        bucket.replaceAll(
            entry -> entry.hasBeenJoined() ? entry : new BufferEntry<>(entry.getElement(), true));
        buffer.put(timestamp, bucket);
      }
    }
  }

  /** Flink is about to discard the tuples with this key and timestamp. */
  void closing(Object key, long timestamp) throws Exception {
    List<BufferEntry<T>> bucket = buffer.get(timestamp);
    if (bucket == null) {
      return;
    }
    if (bucket.get(0).hasBeenJoined()) {
      paired.key(key).record(null, timestamp);
    }
    for (BufferEntry<T> entry : bucket) {
      if (!entry.hasBeenJoined()) {
        unmatched.key(key).record(entry.getElement(), timestamp);
      }
    }
  }
}
