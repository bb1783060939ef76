package dev.erebus.internal.operator;

import dev.erebus.internal.runtime.Held;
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
  /** The position of the tuple at hand, which Flink has just appended to its bucket. */
  private static final int LAST = -1;

  /** This side's tuple in the pair at hand, as it was before the function. */
  final Held before;

  private final Originals originals;
  private final MapState<Long, List<BufferEntry<T>>> buffer;
  private final Tap unmatched;
  private final Tap paired;
  private final LateTap late;
  private final Diversions diverted;

  /**
   * This side's tuples in the pairs that gave output for the tuple at hand: for each, its timestamp
   * and then its position among those with that timestamp.
   */
  private long[] joined = new long[32];

  private int joinedLength;

  // Of the waiting tuple in the latest pair. Flink refuses a tuple with the least timestamp.
  private long bucketTimestamp = Long.MIN_VALUE;
  private int position;

  IntervalSide(
      MapState<Long, List<BufferEntry<T>>> buffer, Recorder recorder, int side, int lateBit) {
    this.buffer = buffer;
    before = Held.whereChanging(recorder, side);
    originals = new Originals(recorder, side);
    unmatched = recorder.tap(side, "unmatched");
    paired = recorder.tap(side, "paired");
    late = new LateTap(recorder.tap(side, "late", lateBit));
    diverted = new Diversions(recorder, side, "diverted");
  }

  void late(Object key, Object tuple, long timestamp, long watermark) {
    late.behind(watermark, key).record(tuple, timestamp);
  }

  void diverted(Object key, Object tuple, long timestamp, int reached) {
    before.record(diverted.to(reached).key(key), 0, tuple, timestamp);
  }

  /** Called after {@link #paired} for a pair that gave nothing, as its tuple may end unmatched. */
  void keepIfChanged(Object key, Object tuple, long timestamp, boolean isArriving)
      throws Exception {
    if (before.differsFrom(tuple)) {
      int place = isArriving ? buffer.get(timestamp).size() - 1 : position;
      originals.keep(key, timestamp, place, before);
    }
  }

  /** Where among those with its timestamp the waiting tuple of the next pair is. */
  int nextPosition(long timestamp) {
    return timestamp == bucketTimestamp ? position + 1 : 0;
  }

  /**
   * Notes that a tuple of this side was paired. Flink is going through each bucket in order, so the
   * flag has to wait for {@link #flagJoined}.
   */
  void paired(long timestamp, boolean isArriving, boolean gaveOutput) {
    position = nextPosition(timestamp);
    bucketTimestamp = timestamp;
    if (gaveOutput && !(isArriving && joinedLength > 0)) {
      joined = joinedLength < joined.length ? joined : Arrays.copyOf(joined, 2 * joinedLength);
      joined[joinedLength++] = timestamp;
      joined[joinedLength++] = isArriving ? LAST : position;
    }
  }

  void flagJoined() throws Exception {
    bucketTimestamp = Long.MIN_VALUE;
    while (joinedLength > 0) {
      long timestamp = joined[joinedLength - 2];
      List<BufferEntry<T>> bucket = buffer.get(timestamp);
      boolean hasChanged = false;
      for (; joinedLength > 0 && joined[joinedLength - 2] == timestamp; joinedLength -= 2) {
        hasChanged |= bucket != null && flag(bucket, (int) joined[joinedLength - 1]);
      }
      if (hasChanged) {
        buffer.put(timestamp, bucket);
      }
    }
  }

  private boolean flag(List<BufferEntry<T>> bucket, int place) {
    int at = place == LAST ? bucket.size() - 1 : place;
    BufferEntry<T> entry = bucket.get(at);
    if (entry.hasBeenJoined()) {
      return false;
    }
    bucket.set(at, new BufferEntry<>(entry.getElement(), true));
    return true;
  }

  /** Flink is about to discard the tuples with this key and timestamp. */
  void closing(Object key, long timestamp) throws Exception {
    List<BufferEntry<T>> bucket = buffer.get(timestamp);
    if (bucket == null) {
      return;
    }
    boolean isAnyJoined = false;
    for (int at = 0; at < bucket.size(); at++) {
      BufferEntry<T> entry = bucket.get(at);
      isAnyJoined |= entry.hasBeenJoined();
      Tap tap = entry.hasBeenJoined() ? null : unmatched.key(key);
      originals.leave(key, timestamp, at, entry.getElement(), tap);
    }
    if (isAnyJoined) {
      paired.key(key).record(null, timestamp);
    }
  }
}
