package dev.erebus.internal.record;

import org.jspecify.annotations.Nullable;

/** Is told of each attribute that is recorded as unknown. */
public interface Unreadables {
  /** Counts one value. {@code thrown} is null if the value was merely past a limit. */
  void note(String attribute, @Nullable Throwable thrown);
}
