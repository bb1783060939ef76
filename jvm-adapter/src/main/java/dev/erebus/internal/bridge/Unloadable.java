package dev.erebus.internal.bridge;

import org.jspecify.annotations.Nullable;

/** The native library cannot be loaded. The message says why and what to do, and has no secret. */
public final class Unloadable extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  Unloadable(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  @Override
  public String toString() {
    return String.valueOf(getMessage());
  }
}
