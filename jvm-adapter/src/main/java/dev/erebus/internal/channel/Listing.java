package dev.erebus.internal.channel;

import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** The files that one topic names, with where to find their content. It holds none of that. */
final class Listing {
  /** Well within the time for which a topic keeps tombstones. */
  private static final long LONGEST_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(10);

  final String topic;
  private final TreeMap<String, Manifest> files = new TreeMap<>();
  private long position;
  private long readAt = System.nanoTime();

  Listing(String topic) {
    this.topic = topic;
  }

  void forget() {
    files.clear();
    position = 0;
  }

  Listing catchUp(Topics topics) throws Exception {
    long end = topics.end(topic);
    if (end < position || System.nanoTime() - readAt > LONGEST_PAUSE_NANOS) {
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
    files.compute(path, (unused, earlier) -> Manifest.of(offset, value));
    position = offset + 1;
    return true;
  }

  Manifest get(String path) {
    return files.get(path);
  }

  /** {@code prefix} is empty or ends in a slash. */
  SortedMap<String, Manifest> under(String prefix) {
    return files.subMap(prefix, prefix + Character.MAX_VALUE);
  }
}
