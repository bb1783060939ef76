package dev.erebus.tests.harness;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Polls for conditions. The deadline only turns a hang into a failure. */
public final class Await {
  /** The longest job, of 180 functions to check, takes over a minute of one core. */
  private static final long DEADLINE_SECONDS = 240;

  private Await() {}

  public static void until(String what, BooleanSupplier condition) {
    value(() -> what, unused -> condition.getAsBoolean());
  }

  /** The first value that is accepted. */
  public static <T> T value(Supplier<T> poll, Predicate<T> isAccepted) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(DEADLINE_SECONDS);
    T value = poll.get();
    while (!isAccepted.test(value)) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("Gave up waiting: " + value);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
      value = poll.get();
    }
    return value;
  }

  /**
   * The first answer that is waiting for that cause, or with "" for none. Before it, an answer may
   * name no cause, say that the job is in progress, or name one of {@code earlier}. Any other cause
   * fails the test.
   */
  public static Answer cause(Supplier<Answer> ask, String wanted, String... earlier) {
    List<String> allowed = Stream.concat(Stream.of("", "in_progress"), Stream.of(earlier)).toList();
    return reaching(ask, Answer::cause, wanted, allowed);
  }

  /**
   * The first answer with that verdict. Any before it but one of {@code earlier} fails the test.
   */
  public static Answer verdict(Supplier<Answer> ask, String wanted, String... earlier) {
    return reaching(ask, Answer::verdict, wanted, List.of(earlier));
  }

  private static Answer reaching(
      Supplier<Answer> ask, Function<Answer, String> part, String wanted, List<String> allowed) {
    return value(
        ask,
        answer -> {
          String found = part.apply(answer);
          if (!found.equals(wanted) && !allowed.contains(found)) {
            throw new AssertionError(found + " came before " + wanted + ": " + answer);
          }
          return found.equals(wanted);
        });
  }

  static <T> T result(Future<T> future) {
    return unchecked(() -> future.get(DEADLINE_SECONDS, TimeUnit.SECONDS));
  }

  public static <T> T unchecked(Callable<T> action) {
    try {
      return action.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
