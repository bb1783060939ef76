package dev.erebus.internal.channel;

import java.util.HashSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The files that one topic names, with where to find their content. It holds none of that. */
final class Listing {
  /** Well within the time for which a topic keeps tombstones. */
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(10);

  final String topic;
  private final TreeMap<String, Manifest> files = new TreeMap<>();
  private final boolean holdsEveryRun;
  private final Set<String> runs = new HashSet<>();
  private long position;
  private long readAt = System.nanoTime();

  /**
   * Unless it holds every run, it holds those that have been asked about: other jobs' may be many.
   */
  Listing(String topic, boolean holdsEveryRun) {
    this.topic = topic;
    this.holdsEveryRun = holdsEveryRun;
  }

  void forget() {
    files.clear();
    position = 0;
  }

  void forgetIfStale() {
    if (System.nanoTime() - readAt > LONGEST_PAUSE_NANOS) {
      forget();
    }
  }

  private static String runOf(String path) {
    return path.split("/", 2)[0];
  }

  /** For the run that {@code path} is in. */
  Listing catchUp(Topics topics, String path) throws Exception {
    forgetIfStale();
    long end = topics.end(topic);
    boolean isNewRun = !holdsEveryRun && runs.add(runOf(path));
    if (isNewRun || end < position) {
      forget();
    }
    if (position < end) {
      topics.scan(topic, Math.max(position, topics.start(topic)), end, this::note);
    }
    position = end;
    readAt = System.nanoTime();
    return this;
  }

  private boolean note(long offset, String path, byte[] value) {
    if (holdsEveryRun || runs.contains(runOf(path))) {
      files.compute(path, (unused, earlier) -> Manifest.of(offset, value));
    }
    position = offset + 1;
    return true;
  }

  @Nullable Manifest get(String path) {
    return files.get(path);
  }

  /** The files whose paths have this start. {@code prefix} is empty or ends in a slash. */
  SortedMap<String, Manifest> under(String prefix) {
    return files.subMap(prefix, prefix + Character.MAX_VALUE);
  }
}
