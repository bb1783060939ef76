package dev.erebus.internal.plan;

/** Keys were given that are no settings. Unlike a {@link Refusal}, it lets the job run. */
final class UnknownKeys extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The fault is in the configuration, so neither a stack trace nor this class's name is shown. */
  UnknownKeys(String message) {
    super(message, null, false, false);
  }

  @Override
  public String toString() {
    return String.valueOf(getMessage());
  }
}
