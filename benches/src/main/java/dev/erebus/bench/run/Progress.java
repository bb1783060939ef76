package dev.erebus.bench.run;

import java.util.Locale;

/** A line on standard error for each step, with the time since the start. */
public final class Progress {
  private final long startedAt = System.nanoTime();

  public void say(String format, Object... values) {
    long seconds = (System.nanoTime() - startedAt) / 1_000_000_000;
    System.err.printf(
        Locale.ROOT,
        "[%2d:%02d] %s%n",
        seconds / 60,
        seconds % 60,
        String.format(Locale.ROOT, format, values));
  }
}
