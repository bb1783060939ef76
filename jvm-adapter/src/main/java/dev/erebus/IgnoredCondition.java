package dev.erebus;

import java.util.Objects;

/** A condition that translation had to give up, and why. Immutable. */
public final class IgnoredCondition {
  private final String condition;
  private final String reason;

  IgnoredCondition(String condition, String reason) {
    this.condition = condition;
    this.reason = reason;
  }

  /** Returns the condition, in terms of the results: {@code diff > 4}. */
  public String condition() {
    return condition;
  }

  /** Returns the reason, for people to read. Its wording may change. */
  public String reason() {
    return reason;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof IgnoredCondition
        && condition.equals(((IgnoredCondition) other).condition)
        && reason.equals(((IgnoredCondition) other).reason);
  }

  @Override
  public int hashCode() {
    return Objects.hash(condition, reason);
  }

  @Override
  public String toString() {
    return condition + " (" + reason + ")";
  }
}
