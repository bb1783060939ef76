package dev.erebus.internal.record;

/** Abandons the top-level attribute being written. Shared and stackless, so it costs no memory. */
final class UnreadableValue extends RuntimeException {
  private static final long serialVersionUID = 1L;

  static final UnreadableValue INSTANCE = new UnreadableValue();

  private UnreadableValue() {
    super(null, null, false, false);
  }
}
