package dev.erebus.internal.record;

/** A writer was refused memory, and is as it was before. One instance serves, with no stack. */
public final class NoRoom extends RuntimeException {
  private static final long serialVersionUID = 1L;

  static final NoRoom INSTANCE = new NoRoom();

  private NoRoom() {
    super("erebus.history.memory has no room for a record", null, false, false);
  }
}
