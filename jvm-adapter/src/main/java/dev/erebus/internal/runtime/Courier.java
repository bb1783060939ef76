package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Input;
import dev.erebus.internal.bridge.Native;
import dev.erebus.internal.channel.Channel;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries opaque files between the engine's worker and the channel. */
final class Courier {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);
  private static final int CHUNK_BYTES = 256 * 1024;

  /** While nothing is asked, looking for a question is most of what an idle job pays for. */
  private static final long UNASKED_POLL_MILLIS = 100;

  private static final long STUCK_MILLIS = 5_000;
  private static final long FIRST_CALL_MILLIS = 20_000;
  private static final int TRIES_AT_DELETING = 3;

  private final long worker;
  private final Channel channel;
  private final String active;
  private final byte[] chunk = new byte[CHUNK_BYTES];
  private volatile long succeededAt = System.nanoTime();
  private volatile boolean hasReturned;
  private boolean isAsked;
  private long dozeMillis;
  private long lookedAt = System.nanoTime();
  private int failedDeletions;
  private boolean hasWarnedOfQuestion;

  Courier(long worker, Channel channel, String run) {
    this.worker = worker;
    this.channel = channel;
    active = run + "/active";
  }

  /** One round of reading and writing. Returns the milliseconds to wait before the next. */
  long exchange(Monitors monitors) throws IOException {
    deliver();
    boolean isTimeToLook =
        System.nanoTime() - lookedAt >= TimeUnit.MILLISECONDS.toNanos(dozeMillis);
    boolean hasNewQuestion = isTimeToLook && takeQuestions();
    long pollMillis = io(channel::pollMillis);
    Monitors.Changes vitals = monitors.sampleIfDue(hasNewQuestion, isAsked);
    long now = System.currentTimeMillis();
    Input stepped = new Input(Native.step(worker, vitals.json, vitals.isUrgent, pollMillis, now));
    boolean hasMoreWork = stepped.nextFlag();
    isAsked = stepped.nextFlag();
    dozeMillis = stepped.nextLong();
    deliver();
    succeededAt = System.nanoTime();
    if (hasMoreWork) {
      return 0;
    }
    return isAsked ? pollMillis : Math.max(pollMillis, UNASKED_POLL_MILLIS);
  }

  /** Returns whether any is new. */
  private boolean takeQuestions() throws IOException {
    boolean hasNewQuestion = false;
    for (String name : new String(Native.reconcile(worker, list(active)), UTF_8).split("/")) {
      byte[] content = name.isEmpty() ? null : readQuestion(name);
      if (content != null) {
        hasNewQuestion |=
            Native.offer(worker, name.getBytes(UTF_8), content, System.currentTimeMillis());
      }
    }
    lookedAt = System.nanoTime();
    return hasNewQuestion;
  }

  /** One file that we may not read must not hold up all else. It is tried again in each round. */
  private byte @Nullable [] readQuestion(String name) {
    try {
      return io(() -> channel.read(active + "/" + name));
    } catch (IOException e) {
      if (!hasWarnedOfQuestion) {
        LOG.warn("Erebus cannot read a question, and will keep trying: {}", e.toString());
      }
      hasWarnedOfQuestion = true;
      return null;
    }
  }

  /** The first call may take longer, since it loads the channel's client. */
  boolean isStuck() {
    long millis = hasReturned ? STUCK_MILLIS : FIRST_CALL_MILLIS;
    return System.nanoTime() - succeededAt > TimeUnit.MILLISECONDS.toNanos(millis);
  }

  private byte[] list(String folder) throws IOException {
    return String.join("/", io(() -> channel.list(folder))).getBytes(UTF_8);
  }

  /** Some file systems throw unchecked exceptions for faults that pass. */
  private <T> T io(SupplierWithException<T, IOException> call) throws IOException {
    try {
      T result = call.get();
      succeededAt = hasReturned ? succeededAt : System.nanoTime();
      return result;
    } catch (RuntimeException e) {
      throw new IOException(e.toString(), e);
    } finally {
      hasReturned = true;
    }
  }

  private void deliver() throws IOException {
    for (byte[] next = Native.nextPath(worker, false);
        next != null;
        next = Native.nextPath(worker, true)) {
      String path = new String(next, UTF_8);
      if (Native.readContent(worker, Integer.MAX_VALUE, chunk) < 0) {
        delete(path);
      } else {
        io(() -> write(path));
        succeededAt = System.nanoTime();
      }
    }
  }

  private Void write(String path) throws IOException {
    channel.write(path, this::copyContent);
    return null;
  }

  /** A channel that never lets us delete fills up, but it must still carry answers. */
  private void delete(String path) throws IOException {
    try {
      channel.delete(path);
      failedDeletions = 0;
    } catch (IOException | RuntimeException e) {
      if (failedDeletions == TRIES_AT_DELETING) {
        return;
      }
      if (++failedDeletions == TRIES_AT_DELETING) {
        LOG.warn("Erebus cannot delete from its channel, which may grow: {}", e.toString());
      }
      throw new IOException(e.toString(), e);
    }
  }

  private void copyContent(OutputStream out) throws IOException {
    int offset = 0;
    int length;
    do {
      length = Native.readContent(worker, offset, chunk);
      out.write(chunk, 0, length);
      offset += length;
    } while (length == chunk.length);
  }
}
