package dev.erebus.internal.plan;

import org.jspecify.annotations.Nullable;

/** A fault in the user's settings or declarations: the only thing that stops a submission. */
final class Refusal extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  Refusal(@Nullable String message) {
    super("Erebus: " + message);
  }
}
