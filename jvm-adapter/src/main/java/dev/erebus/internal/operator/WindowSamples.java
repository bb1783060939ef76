package dev.erebus.internal.operator;

import dev.erebus.internal.flink.TaggedUnions;
import dev.erebus.internal.operator.Groups.Group;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Samples;
import java.util.Iterator;
import org.apache.flink.runtime.state.internal.InternalAppendingState;
import org.jspecify.annotations.Nullable;

/**
 * Samples a window operator. Where a window keeps its tuples, they are read as it fires. Where it
 * folds them, those of a few windows are held as they come.
 */
final class WindowSamples {
  private static final int MOST_LISTED_TUPLES = 256;

  private final Recorder recorder;
  private final Samples samples;
  private final int sides;

  /** Null where the windows keep their tuples. */
  private final @Nullable Groups groups;

  /** Whether each output is of a pair, and not of the whole window. */
  private final boolean joinsPairs;

  private final boolean merges;

  WindowSamples(
      Recorder recorder,
      Samples samples,
      int sides,
      boolean folds,
      boolean joinsPairs,
      boolean merges) {
    this.recorder = recorder;
    this.samples = samples;
    this.sides = sides;
    this.joinsPairs = joinsPairs;
    this.merges = merges;
    groups = folds ? new Groups(recorder, samples, sides) : null;
  }

  /** The tuple is about to be added to {@code state}, which is set to this key and window. */
  void adding(
      Object key,
      Object window,
      Object tuple,
      long timestamp,
      InternalAppendingState<?, ?, ?, ?, ?> state)
      throws Exception {
    if (groups == null) {
      return;
    }
    Group group = groups.find(key);
    if (group == null) {
      group = groups.start(key, window);
      if (group == null) {
        return;
      }
      group.isWhole = state.getInternal() == null;
    }
    if (window.equals(group.window)) {
      groups.add(group, 0, tuple, timestamp);
    } else if (merges) {
      // The window may have been merged into this one, and will then never fire.
      groups.end(key);
    }
  }

  /** The function is about to get these contents. */
  void firing(Object key, Object window, @Nullable Object contents) {
    samples.end();
    if (groups != null) {
      sendFolded(groups, key, window);
    } else if (contents != null && recorder.takesSample()) {
      sendListed((Iterable<?>) contents);
    }
  }

  private static void sendFolded(Groups groups, Object key, Object window) {
    Group group = groups.find(key);
    if (group != null && window.equals(group.window)) {
      // Each tuple goes into the result, so a mapping that fits none of a full group is wrong.
      boolean isWhole = group.isWhole || group.isFull();
      groups.send(group, 0, Samples.ALL_WENT_IN | (isWhole ? Samples.WHOLE : 0));
      groups.end(key);
    }
  }

  private void sendListed(Iterable<?> contents) {
    Iterator<?> tuples = contents.iterator();
    for (int taken = 0; taken < MOST_LISTED_TUPLES && tuples.hasNext(); taken++) {
      Object tuple = tuples.next();
      if (sides == 1) {
        samples.take(0, tuple, Long.MIN_VALUE);
      } else {
        samples.take(TaggedUnions.side(tuple), TaggedUnions.value(tuple), Long.MIN_VALUE);
      }
    }
    int known = (tuples.hasNext() ? 0 : Samples.WHOLE) | (joinsPairs ? 0 : Samples.ALL_WENT_IN);
    for (int side = 0; side < sides; side++) {
      samples.send(side, known);
    }
  }

  void cleared(Object key, Object window) {
    if (groups == null) {
      return;
    }
    Group group = groups.find(key);
    if (group != null && window.equals(group.window)) {
      groups.end(key);
    }
  }
}
