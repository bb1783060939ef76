package dev.erebus;

import dev.erebus.internal.plan.Declarations;
import dev.erebus.internal.plan.Submissions;
import java.util.Objects;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Makes a Flink job able to say why a result is missing.
 *
 * <pre>{@code
 * Erebus.attach(env).mapping("J1.right", "plugUsage", "round(usage)");
 * env.execute();
 * }</pre>
 *
 * <p>Settings and declarations are checked when the job is submitted: {@code execute()} throws an
 * {@link IllegalArgumentException} that names the faulty one.
 */
public final class Erebus {
  private final Declarations declarations;

  private Erebus(Declarations declarations) {
    this.declarations = declarations;
  }

  /**
   * Watches every job that {@code env} submits from now on. Call it anywhere before {@code
   * execute()}; a second call adds to the same declarations.
   *
   * @param env the environment that the job is built on
   * @return a handle for optional declarations
   */
  public static Erebus attach(StreamExecutionEnvironment env) {
    Objects.requireNonNull(env, "env");
    return new Erebus(Submissions.attachTo(env));
  }

  /**
   * Declares how an operator computes an output attribute, so that conditions on that attribute can
   * be checked upstream of it. It must hold for every tuple.
   *
   * @param input an operator, or {@code NAME.left} or {@code NAME.right} if it has two inputs
   * @param attribute the output attribute, such as {@code plugUsage} or {@code pos.lane}
   * @param expression its value in terms of that input's attributes, such as {@code round(usage)}
   * @return this handle
   */
  public Erebus mapping(String input, String attribute, String expression) {
    declarations.addMapping(input, attribute, expression);
    return this;
  }

  /**
   * Limits recording to these operators. Sinks are always watched.
   *
   * @param operators each a name, a uid or a function class
   * @return this handle
   */
  public Erebus watchOnly(String... operators) {
    declarations.watchOnly(operators);
    return this;
  }

  /**
   * For a test: describes a result, so that its presence or absence can be asserted after the job
   * has run. Call it before {@code execute()}, which refuses a predicate that does not fit the job.
   *
   * @param predicate a condition on the result's attributes, as {@code erebus ask} takes it
   * @return a handle to assert on; there may be several for one job
   */
  public Expectation expect(String predicate) {
    return new Expectation(declarations.expect(predicate));
  }
}
