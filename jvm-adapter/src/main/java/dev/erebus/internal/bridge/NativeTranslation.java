package dev.erebus.internal.bridge;

import org.jspecify.annotations.Nullable;

/**
 * The Rust library's entry points for translation outside a job, under the rules of {@link Native}.
 * The bytes that are not text are laid out in {@code translation/wire.rs}.
 */
public final class NativeTranslation {
  private NativeTranslation() {}

  /** For an {@link Input}: the graph's handle, and the names of its inputs. */
  public static native byte[] openGraph(byte[] json);

  /**
   * Translates a predicate. {@code of} may be null. The translation stays valid after its graph is
   * closed.
   */
  public static native long openTranslation(long graph, byte[] predicate, byte @Nullable [] of);

  /** For an {@link Input}: the number of the input, and then its description. */
  public static native byte[] describeInput(long translation, byte[] reference);

  /** Whether the tuple possibly satisfies the predicate at the input. */
  public static native boolean testTuple(
      long translation, int input, long rowtime, byte[] attributes);
}
