package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads a worker's monitors on the channel's thread, and finds what has changed. */
final class Monitors {
  private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** While nothing is asked, quiet monitors take turns if there are more than this. */
  private static final int QUIET_READS_PER_ROUND = 128;

  private static final int MOST_ROUNDS_PER_TURN = 6;

  /** Each stays until its last sample has been taken. */
  private final List<Monitor> all = new CopyOnWriteArrayList<>();

  private volatile boolean isLastSampleOwed;
  private long sampledAt = System.nanoTime() - PERIOD_NANOS;
  private long round;

  /** The vitals that have changed, as JSON, and whether a status is due at once. */
  static final class Changes {
    static final Changes NOT_READ = new Changes(null, false);

    final byte @Nullable [] json;
    final boolean isUrgent;

    Changes(byte @Nullable [] json, boolean isUrgent) {
      this.json = json;
      this.isUrgent = isUrgent;
    }
  }

  void add(Monitor monitor) {
    all.add(monitor);
  }

  void end(Monitor monitor) {
    monitor.end();
    isLastSampleOwed = true;
  }

  void endAll() {
    all.forEach(this::end);
  }

  /** A new question, or the end of a subtask, makes a sample and a status due at once. */
  Changes sampleIfDue(boolean hasNewQuestion, boolean isAsked) {
    if (!hasNewQuestion && !isLastSampleOwed && System.nanoTime() - sampledAt < PERIOD_NANOS) {
      return Changes.NOT_READ;
    }
    isLastSampleOwed = false;
    sampledAt = System.nanoTime();
    int roundsPerTurn =
        hasNewQuestion || isAsked
            ? 1
            : Math.min(1 + all.size() / QUIET_READS_PER_ROUND, MOST_ROUNDS_PER_TURN);
    List<Object> changed = new ArrayList<>();
    long turn = round++;
    for (Monitor monitor : all) {
      boolean isRead = turn++ % roundsPerTurn == 0 || !monitor.isQuiet();
      Object vitals = isRead ? monitor.sample() : null;
      if (vitals != null) {
        changed.add(vitals);
      }
    }
    boolean hasEnds = all.removeIf(Monitor::hasLastSample);
    return new Changes(Json.of(changed).getBytes(UTF_8), hasNewQuestion || hasEnds);
  }
}
