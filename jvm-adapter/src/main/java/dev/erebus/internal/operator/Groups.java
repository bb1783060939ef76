package dev.erebus.internal.operator;

import dev.erebus.internal.runtime.Held;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Samples;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds the tuples of a few keys, as samples for the outputs that come of them later. The groups of
 * one round share their memory, which is freed when the last of them ends.
 */
final class Groups {
  private static final int GROUPS_IN_A_ROUND = 16;
  private static final int MOST_TUPLES = 64;

  /** How many samples a round may let go by, at ten a second, while it waits for outputs. */
  private static final long LEAST_PATIENCE = 300;

  /** Some or all of the tuples of one key, or of one key in one window. */
  static final class Group {
    final @Nullable Object window;

    /** Whether no tuple of the group came before these, or was left out. */
    boolean isWhole;

    /** How many outputs it has been the sample for. */
    int uses;

    private final int[] positions = new int[MOST_TUPLES];
    private final byte[] sides = new byte[MOST_TUPLES];
    private int size;

    private Group(@Nullable Object window) {
      this.window = window;
    }

    boolean isFull() {
      return size == MOST_TUPLES;
    }
  }

  private final Recorder recorder;
  private final Samples samples;
  private final Held[] held;
  private final Map<Object, Group> byKey = new HashMap<>();

  private boolean hasDroppedAny;
  private int started;
  private boolean hasSent;
  private long waited;
  private long patience = LEAST_PATIENCE;

  Groups(Recorder recorder, Samples samples, int sides) {
    this.recorder = recorder;
    this.samples = samples;
    held = new Held[sides];
    for (int side = 0; side < sides; side++) {
      held[side] = Held.always(recorder, side);
    }
  }

  /** The key's group, or null if the key is not followed. */
  @Nullable Group find(Object key) {
    return byKey.get(key);
  }

  /** Whether a key that was followed has ever ceased to be. */
  boolean hasDroppedAny() {
    return hasDroppedAny;
  }

  /** Follows a key, if a sample is due and the round has room. Otherwise it returns null. */
  @Nullable Group start(Object key, @Nullable Object window) {
    if (!recorder.takesSample()) {
      return null;
    }
    if (started == GROUPS_IN_A_ROUND) {
      if (++waited < patience) {
        return null;
      }
      // A round that came to nothing may have been shorter than the windows or the timers.
      patience = hasSent ? patience : 2 * patience;
      endRound();
    }
    started++;
    Group group = new Group(window);
    byKey.put(key, group);
    return group;
  }

  void add(Group group, int side, Object tuple, long timestamp) {
    if (!group.isFull() && held[side].add(tuple, timestamp)) {
      group.positions[group.size] = held[side].size() - 1;
      group.sides[group.size++] = (byte) side;
    } else {
      group.isWhole = false;
    }
  }

  /** Makes the group's tuples on one side the sample, of which the bits {@code known} are true. */
  void send(Group group, int side, int known) {
    for (int at = 0; at < group.size; at++) {
      if (group.sides[at] == side) {
        samples.take(side, held[side], group.positions[at]);
      }
    }
    samples.send(side, known);
    hasSent = true;
  }

  void end(Object key) {
    hasDroppedAny = true;
    byKey.remove(key);
    if (byKey.isEmpty()) {
      endRound();
    }
  }

  private void endRound() {
    hasDroppedAny = true;
    byKey.clear();
    started = 0;
    waited = 0;
    hasSent = false;
    for (Held tuples : held) {
      tuples.clear();
    }
  }
}
