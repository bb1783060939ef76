package dev.erebus.internal.runtime;

/**
 * Adds up what the questions of all the jobs in this JVM have cost. Each job may have a class
 * loader and a copy of the library of its own, so the sum is kept where all can see it: in a system
 * property, which is there only while something is owed.
 */
final class CpuAllowance {
  /** The {@link System#nanoTime} at which all that has been spent will have been earned. */
  static final String EARNED_AT = "dev.erebus.questions.earned-at";

  private CpuAllowance() {}

  /** Debts are in the nanoseconds that it takes to earn them. Returns the whole debt. */
  static long add(long debt, long now) {
    Object earnedAt =
        System.getProperties()
            .compute(
                EARNED_AT,
                (key, before) -> {
                  long owed = owed(before, now) + debt;
                  return owed > 0 ? Long.toString(now + owed) : null;
                });
    return owed(earnedAt, now);
  }

  private static long owed(Object earnedAt, long now) {
    return earnedAt == null ? 0 : Math.max(0, Long.parseLong((String) earnedAt) - now);
  }
}
