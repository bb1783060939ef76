package dev.erebus.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * The Rust library's entry points for translation outside a job, under the rules of {@link Native}.
 * The bytes that are not text are laid out in {@code translation/wire.rs}.
 */
public final class NativeTranslation {
  private NativeTranslation() {}

  public static native long openGraph(byte[] json);

  public static native byte[] inputNames(long graph);

  /**
   * Translates a predicate. {@code of} may be null. The translation stays valid after its graph is
   * closed.
   */
  public static native long openTranslation(long graph, byte[] predicate, byte @Nullable [] of);

  public static native int findInput(long translation, byte[] reference);

  public static native byte[] describeInput(long translation, int input);

  /** Whether the tuple possibly satisfies the predicate at the input. */
  public static native boolean testTuple(
      long translation, int input, long rowtime, byte[] attributes);

  /** Frees a graph or a translation. Closing twice is harmless. */
  public static native void close(long handle);
}
