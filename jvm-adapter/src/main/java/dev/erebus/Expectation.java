package dev.erebus;

import dev.erebus.internal.plan.Expected;
import java.util.Optional;

/**
 * A result that a test looks for in its job's output. It needs no particular test framework.
 *
 * <pre>{@code
 * Expectation alert = Erebus.attach(env).expect("house = 14");
 * env.execute();
 * alert.assertMet();
 * }</pre>
 *
 * <p>An assertion is about the job that the environment executed last. If that job still runs, the
 * assertion waits up to ten seconds for a verdict of met or missing. Any other verdict fails both
 * assertions.
 */
public final class Expectation {
  private final Expected expected;

  Expectation(Expected expected) {
    this.expected = expected;
  }

  /**
   * Says where the result is looked for, as {@code erebus ask --of} does. By default that is the
   * one sink that the predicate fits.
   *
   * @param operator a sink, or an operator whose output the predicate describes: a name, a uid or a
   *     function class
   * @return this expectation
   * @throws IllegalStateException if the job has been executed already
   */
  public Expectation of(String operator) {
    expected.chooseOperator(operator);
    return this;
  }

  /**
   * Asserts that some result satisfies the predicate.
   *
   * @throws AssertionError otherwise; its message is the answer as {@code erebus} prints it, with
   *     the operators and tuples that account for it
   * @throws IllegalStateException if there is no answer, as before {@code execute()} or when {@code
   *     erebus.enabled} is false
   */
  public void assertMet() {
    failOn(expected.judge(true));
  }

  /**
   * Asserts that no result satisfies the predicate.
   *
   * @throws AssertionError if one does or may; its message is the answer as {@code erebus} prints
   *     it
   * @throws IllegalStateException if there is no answer, as before {@code execute()} or when {@code
   *     erebus.enabled} is false
   */
  public void assertMissing() {
    failOn(expected.judge(false));
  }

  private static void failOn(Optional<String> answer) {
    if (answer.isPresent()) {
      throw new AssertionError(answer.get());
    }
  }
}
