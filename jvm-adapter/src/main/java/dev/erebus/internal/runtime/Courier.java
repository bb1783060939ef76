package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.bridge.Native;
import dev.erebus.internal.channel.Channel;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Carries opaque files between the engine's worker and the channel. */
final class Courier {
  private static final String ACTIVE = "active";
  private static final int CHUNK_BYTES = 256 * 1024;
  private static final long SAMPLE_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final long worker;
  private final Channel channel;
  private final String folder;
  private final byte[] chunk = new byte[CHUNK_BYTES];
  private volatile long succeededAt = System.nanoTime();
  private long sampledAt = succeededAt - SAMPLE_PERIOD_NANOS;

  Courier(long worker, Channel channel, String run) {
    this.worker = worker;
    this.channel = channel;
    folder = run + "/";
  }

  /** One round of reading and writing. Returns the milliseconds to wait before the next. */
  long exchange(List<Monitor> monitors) throws IOException {
    deliver();
    boolean isUrgent = monitors.stream().anyMatch(Monitor::owesLastSample);
    byte[] names = String.join("/", channel.list(folder + ACTIVE)).getBytes(UTF_8);
    for (String name : new String(Native.reconcile(worker, names), UTF_8).split("/")) {
      byte[] content = name.isEmpty() ? null : channel.read(folder + ACTIVE + "/" + name);
      if (content != null) {
        Native.offer(worker, name.getBytes(UTF_8), content, System.currentTimeMillis());
        isUrgent = true;
      }
    }
    if (isUrgent || System.nanoTime() - sampledAt > SAMPLE_PERIOD_NANOS) {
      sampledAt = System.nanoTime();
      String vitals = Json.of(monitors.stream().map(Monitor::sample).collect(Collectors.toList()));
      Native.noteVitals(worker, vitals.getBytes(UTF_8), isUrgent, System.currentTimeMillis());
    }
    boolean hasMoreWork = Native.step(worker, System.currentTimeMillis());
    deliver();
    succeededAt = System.nanoTime();
    return hasMoreWork ? 0 : channel.pollMillis();
  }

  boolean isStuck(long millis) {
    return System.nanoTime() - succeededAt > TimeUnit.MILLISECONDS.toNanos(millis);
  }

  private void deliver() throws IOException {
    for (byte[] next = Native.nextPath(worker); next != null; next = Native.nextPath(worker)) {
      String path = folder + new String(next, UTF_8);
      if (Native.readContent(worker, Integer.MAX_VALUE, chunk) < 0) {
        channel.delete(path);
      } else {
        channel.write(path, this::copyContent);
      }
      Native.delivered(worker);
      succeededAt = System.nanoTime();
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
