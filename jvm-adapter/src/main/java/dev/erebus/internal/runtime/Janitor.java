package dev.erebus.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.erebus.internal.bridge.Native;
import dev.erebus.internal.bridge.NativeFiles;
import dev.erebus.internal.channel.Channel;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes what the engine finds to be past its job's limits. It does not queue behind the files to
 * be written, since a full channel needs it most.
 */
final class Janitor {
  private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
  private static final int DELETIONS_PER_ROUND = 8;
  private static final long MEASURING_PERIOD_MILLIS = 1_000;

  private final long worker;
  private final Channel channel;
  private final Runnable beforeEachRead;
  private final BooleanSupplier isStopped;
  private final Deque<String> doomed = new ArrayDeque<>();
  private @Nullable Exception lastFailure;
  private boolean hasWarned;
  private long freeBytes = -1;
  private long measuredAt;

  Janitor(long worker, Channel channel, Runnable beforeEachRead, BooleanSupplier isStopped) {
    this.worker = worker;
    this.channel = channel;
    this.beforeEachRead = beforeEachRead;
    this.isStopped = isStopped;
  }

  /** Does a little, so that answers need not wait. Returns whether more is left. */
  boolean work() {
    if (doomed.isEmpty()) {
      long now = System.currentTimeMillis();
      byte[] paths = Native.sweep(worker, this, freeBytes(now), now);
      if (paths == null) {
        warn(lastFailure);
        return false;
      }
      new String(paths, UTF_8).lines().forEach(doomed::add);
    }
    for (int count = 0; count < DELETIONS_PER_ROUND && !doomed.isEmpty(); count++) {
      String path = doomed.remove();
      try {
        delete(path);
      } catch (IOException | RuntimeException e) {
        // A run's oldest files must go first, so the rest of that run wait for the next sweep.
        String run = path.substring(0, path.indexOf('/') + 1);
        doomed.removeIf(other -> other.startsWith(run));
        warn(e);
      }
    }
    return !doomed.isEmpty();
  }

  private long freeBytes(long now) {
    if (Math.abs(now - measuredAt) >= MEASURING_PERIOD_MILLIS) {
      measuredAt = now;
      try {
        freeBytes = channel.freeBytes();
      } catch (IOException | RuntimeException e) {
        warn(e);
      }
    }
    return freeBytes;
  }

  private void delete(String path) throws IOException {
    if (path.endsWith("/")) {
      channel.deleteFolder(path.substring(0, path.length() - 1));
    } else {
      channel.delete(path);
    }
  }

  private void warn(@Nullable Exception cause) {
    if (!hasWarned && !isStopped.getAsBoolean()) {
      LOG.warn("Erebus could not clean its channel, and will try again: {}", String.valueOf(cause));
    }
    hasWarned = true;
  }

  /** The engine calls this. */
  byte[] supply(int kind, byte[] path) throws IOException {
    try {
      beforeEachRead.run();
      if (isStopped.getAsBoolean()) {
        throw new IOException("the worker has stopped");
      }
      return NativeFiles.fetch(channel, kind, path, Channel.MAX_READ_BYTES);
    } catch (IOException | RuntimeException e) {
      lastFailure = e;
      throw e;
    }
  }
}
