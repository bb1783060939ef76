package dev.erebus.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * The Rust library's entry points; {@link NativeLibrary#load} comes first. Text is UTF-8. A fault
 * in what the user wrote is an {@link IllegalArgumentException}, and any other an {@link
 * IllegalStateException}. A time of {@link Long#MIN_VALUE} is no time.
 */
public final class Native {
  private Native() {}

  static native void startLogging(int level);

  /** Its level, from 1 for an error, and then its text; null if there is none. */
  static native byte[] nextLogRecord();

  public static native long openWorker(byte[] plan, byte[] name);

  /** Frees a worker and its probes. Closing twice is harmless. */
  public static native void closeWorker(long worker);

  /**
   * Opens the probe of one input of one subtask. {@code restoredFrom} is a checkpoint's id, or -1.
   */
  public static native long openProbe(
      long worker,
      int operator,
      int side,
      int subtask,
      int parallelism,
      int attempt,
      long restoredFrom,
      long deployment,
      long now);

  /** Copies a batch, so that its buffers can be reused at once. Returns whether to step soon. */
  public static native boolean push(
      long worker, long probe, int tap, int reached, int rows, byte[][] buffers, char[][] texts);

  /** Whether tasks should wait for the channel. */
  public static native boolean isCongested(long worker);

  /** Says how far the subtask has come. Every tuple before that must have been pushed. */
  public static native void advance(
      long worker,
      long probe,
      long watermark,
      long beganAt,
      long newest,
      long epoch,
      long settled,
      long now);

  /** Says that tuples with timestamps from first to last may have gone unrecorded. */
  public static native void lose(long worker, long probe, long first, long last);

  /** Whether the probe is to leave tuples unrecorded from now on. */
  public static native boolean isPaused(long worker, long probe);

  /** Says that tuples with timestamps from first to last have gone by while it was. */
  public static native void skip(long worker, long probe, long first, long last);

  public static native byte[] inputName(long worker, long probe);

  /** Fills in the tuples intercepted, explained and dropped, and the bytes of history. */
  public static native void figures(long worker, long probe, long[] into);

  /** Has the probe's history written to the channel. Later calls for it do nothing. */
  public static native void endProbe(long worker, long probe);

  /** Whether its end record is still to come. */
  public static native boolean isOpen(long worker, long probe);

  /** Charges Java's own bookkeeping to the memory cap, if there is room. */
  public static native boolean reserve(long worker, long bytes);

  public static native void release(long worker, long bytes);

  /**
   * The same for the arrays of a batch. {@code held} is what it has already, or 0 if it cannot do
   * without more.
   */
  public static native boolean reserveBatch(long worker, long bytes, long held);

  public static native void releaseBatch(long worker, long bytes);

  /** Whether any expectation is being evaluated. */
  public static native boolean isAsked(long worker);

  /** Whether every probe should now {@link #advance}. It says so once for each cause. */
  public static native boolean takeRollCall(long worker);

  /** The nanoseconds that it takes to earn what questions have cost since the last call. */
  public static native long takeDebt(long worker);

  /** Tells the same for all that the workers in this JVM still owe. */
  public static native void noteDebt(long worker, long nanos);

  /** Takes the names of the active expectations and returns those to read, both joined by "/". */
  public static native byte[] reconcile(long worker, byte[] names);

  /** Returns whether it is a new one. */
  public static native boolean offer(long worker, byte[] name, byte[] content, long now);

  /** Takes a JSON list of those that have changed. Urgent ones are written at the next step. */
  public static native void noteVitals(long worker, byte[] vitals, boolean isUrgent, long now);

  /**
   * Takes a JSON object, and a batch of the one tuple that the operator had in hand at that side.
   * With no such tuple, {@code side} is -1 and the arrays are not read.
   */
  public static native void noteFailure(
      long worker,
      byte[] failure,
      int side,
      byte @Nullable [][] buffers,
      char @Nullable [][] texts);

  /** Whether every failure that has been noted is in the channel. */
  public static native boolean hasToldFailures(long worker);

  /** Does some work, which may leave files to deliver. Returns whether there is more to do. */
  public static native boolean step(long worker, long pollMillis, long now);

  /**
   * If it is time to, reads the channel by the janitor's {@code supply}. Returns the paths that
   * have outlived the archive's retention, a line each, or null if the channel failed.
   */
  public static native byte[] sweep(long worker, Object janitor, long now);

  /**
   * The path in the channel to deliver next, or null. It stays the same until {@link #delivered}.
   */
  public static native byte[] nextPath(long worker);

  /** Copies that file from offset on. Returns the length copied, or -1 if it is to be deleted. */
  public static native int readContent(long worker, int offset, byte[] chunk);

  public static native void delivered(long worker);
}
