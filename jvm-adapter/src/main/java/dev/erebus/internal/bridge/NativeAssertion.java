package dev.erebus.internal.bridge;

/** The Rust library's entry point for a user's test, under the rules of {@link Native}. */
public final class NativeAssertion {
  private NativeAssertion() {}

  /**
   * Returns the text answer if the assertion fails, no bytes if it holds, and null if the job may
   * yet settle it.
   *
   * @param reader supplies the channel as {@link NativeFiles} describes
   * @param index the expectation's place in the draft
   * @param waitedMillis the time since the first call for this assertion
   */
  public static native byte[] judge(
      Object reader, byte[] run, int index, boolean wantsMet, long waitedMillis, long now);
}
