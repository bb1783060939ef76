package dev.erebus.internal.operator;

import dev.erebus.internal.runtime.Held;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The waiting tuples of an interval join's input that its function has changed, as they were. On
 * the heap, such a change stays in Flink's state. They are kept in two generations, and the older
 * is emptied when its last tuple has left the join.
 */
final class Originals {
  /** What one entry of the index takes. It is asked for so many entries at a time. */
  private static final int ENTRY_BYTES = 160;

  private static final int ENTRIES_ASKED = 16;

  private static final class Generation {
    final Held tuples;

    /** By key, timestamp and position among the tuples with those, the position here. */
    final Map<List<Object>, Integer> index = new HashMap<>();

    Generation(Held tuples) {
      this.tuples = tuples;
    }
  }

  private final Recorder recorder;
  private final int side;
  private Generation young;
  private Generation old;
  private int capacity;

  Originals(Recorder recorder, int side) {
    this.recorder = recorder;
    this.side = side;
    young = new Generation(Held.always(recorder, side));
    old = new Generation(Held.always(recorder, side));
  }

  /** Keeps the first tuple of {@code before}, unless an earlier state of it is kept already. */
  void keep(Object key, long timestamp, int position, Held before) {
    List<Object> place = List.of(key, timestamp, position);
    if (old.index.containsKey(place) || young.index.containsKey(place)) {
      return;
    }
    if (young.index.isEmpty()) {
      young.tuples.clear();
    }
    if (hasRoom() && young.tuples.add(before, 0)) {
      young.index.put(place, young.tuples.size() - 1);
    } else {
      recorder.lose(side, timestamp, timestamp);
    }
  }

  private boolean hasRoom() {
    int size = old.index.size() + young.index.size();
    if (size == capacity && recorder.reserve(ENTRIES_ASKED * ENTRY_BYTES)) {
      capacity += ENTRIES_ASKED;
    }
    return size < capacity;
  }

  /** A tuple leaves the join. Unless {@code tap} is null, it is recorded there as it came. */
  void leave(Object key, long timestamp, int position, Object tuple, @Nullable Tap tap) {
    Generation keeper = old;
    Integer kept = null;
    if (!old.index.isEmpty() || !young.index.isEmpty()) {
      List<Object> place = List.of(key, timestamp, position);
      keeper = old.index.containsKey(place) ? old : young;
      kept = keeper.index.remove(place);
    }
    if (tap != null && kept != null) {
      keeper.tuples.record(tap, kept, tuple, timestamp);
    } else if (tap != null) {
      tap.record(tuple, timestamp);
    }
    while (old.index.isEmpty() && old.tuples.size() + young.tuples.size() > 0) {
      turnOver();
    }
  }

  private void turnOver() {
    Generation emptied = old;
    emptied.tuples.clear();
    old = young;
    young = emptied;
  }
}
