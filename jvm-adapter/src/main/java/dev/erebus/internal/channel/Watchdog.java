package dev.erebus.internal.channel;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/** Interrupts a call on a remote file system, some of which try again for ten minutes. */
final class Watchdog implements AutoCloseable {
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(20);
  private static final long SLOWEST_BYTES_PER_SECOND = 64 * 1024;
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final Thread thread = new Thread(this::watch, "erebus-watchdog");
  private volatile boolean isClosed;
  private @Nullable Thread caller;
  private long deadline;
  private boolean hasInterrupted;

  <T> T call(SupplierWithException<T, IOException> action) throws IOException {
    begin();
    try {
      return action.get();
    } catch (IOException | RuntimeException e) {
      if (end()) {
        throw new InterruptedIOException("it did not respond in time: " + e);
      }
      throw e;
    } finally {
      end();
    }
  }

  /** Gives the present call time to upload this much. */
  synchronized void allowFor(long bytes) {
    deadline += TimeUnit.SECONDS.toNanos(1) / SLOWEST_BYTES_PER_SECOND * bytes;
  }

  synchronized void allowForManyFiles() {
    deadline += 5 * PATIENCE_NANOS;
  }

  private synchronized void begin() {
    if (thread.getState() == Thread.State.NEW) {
      thread.setDaemon(true);
      thread.start();
    }
    caller = Thread.currentThread();
    deadline = System.nanoTime() + PATIENCE_NANOS;
  }

  /** Returns whether the call was interrupted. */
  private synchronized boolean end() {
    boolean wasLate = hasInterrupted;
    if (wasLate) {
      Thread.interrupted();
    }
    caller = null;
    hasInterrupted = false;
    return wasLate;
  }

  private void watch() {
    while (!isClosed) {
      interruptIfLate();
      LockSupport.parkNanos(TICK_NANOS);
    }
  }

  private synchronized void interruptIfLate() {
    if (caller != null && System.nanoTime() - deadline > 0) {
      hasInterrupted = true;
      caller.interrupt();
    }
  }

  @Override
  public void close() {
    isClosed = true;
    LockSupport.unpark(thread);
  }
}
