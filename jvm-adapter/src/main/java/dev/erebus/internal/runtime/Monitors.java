package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.bridge.Native;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** Reads a worker's monitors on the channel's thread, and tells the engine what has changed. */
final class Monitors {
  private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** While nothing is asked, quiet monitors take turns if there are more than this. */
  private static final int QUIET_READS_PER_ROUND = 128;

  private static final int MOST_ROUNDS_PER_TURN = 6;

  private final long worker;

  /** Each stays until its last sample has been taken. */
  private final List<Monitor> all = new CopyOnWriteArrayList<>();

  private volatile boolean isLastSampleOwed;
  private long sampledAt = System.nanoTime() - PERIOD_NANOS;
  private long round;

  Monitors(long worker) {
    this.worker = worker;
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
  void sampleIfDue(boolean hasNewQuestion) {
    if (!hasNewQuestion && !isLastSampleOwed && System.nanoTime() - sampledAt < PERIOD_NANOS) {
      return;
    }
    isLastSampleOwed = false;
    sampledAt = System.nanoTime();
    int roundsPerTurn =
        hasNewQuestion || Native.isAsked(worker)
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
    byte[] json = Json.of(changed).getBytes(UTF_8);
    Native.noteVitals(worker, json, hasNewQuestion || hasEnds, System.currentTimeMillis());
  }
}
