package dev.erebus.tests.cluster;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Polls seldom and for long, since several JVMs may have to start on the same few cores. */
final class Patiently {
  private static final Duration DEADLINE = Duration.ofMinutes(4);
  private static final Duration PAUSE = Duration.ofMillis(200);

  private Patiently() {}

  /** The first value that is accepted. */
  static <T> T await(String what, Supplier<T> poll, Predicate<T> isAccepted) {
    long start = System.nanoTime();
    while (true) {
      long polledAt = System.nanoTime();
      T value = poll.get();
      if (isAccepted.test(value)) {
        return value;
      }
      if (polledAt - start > DEADLINE.toNanos()) {
        throw new AssertionError("Gave up waiting until " + what + ": " + value);
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
