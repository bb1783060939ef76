package dev.erebus.tests.generated;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * No answer about a generated job is false.
 *
 * <p>{@code GENERATED_JOBS=500} runs that many jobs from fresh seeds in place of the fixed ones,
 * and {@code GENERATED_SEED} gives the first of those seeds, or alone the one job to run.
 */
class GeneratedJobsTest {
  /**
   * Few that between them test all of {@link #CLAIMS}. A change to the generator needs new ones.
   */
  private static final long[] FIXED_SEEDS = {
    12,
    15,
    16,
    19,
    26,
    28,
    29,
    37,
    41,
    47,
    50,
    53,
    56,
    68,
    181,
    206,
    722461077,
    722461105,
    984106888,
    1043428404
  };

  /** Kinds of job, kinds of claim, and kinds of operator with a fate that a question was about. */
  private static final String CLAIMS =
      """
      SOURCE_WATERMARKS, ASSIGNED_WATERMARKS, TIMESTAMPS_ONLY, NO_TIMESTAMPS,
      object reuse true, object reuse false, chaining true, chaining false, parallelism, union,
      failover with rewinding true, failover with rewinding false, failed,
      verdict met with a range, verdict met with no range,
      verdict missing with a range, verdict missing with no range,
      verdict waiting with a range, verdict waiting with no range,
      verdict unknown with a range, verdict unknown with no range,
      ruled out, never, exact count of results, exact count of drops,
      sink result, legacy sink result, map, timestamp assigner, timers, rolling aggregate,
      filter filtered, flatMap no_output, flatMap unseen, process no_output, process diverted,
      rolling choice superseded, count window superseded,
      keyed process unseen, keyed co-process unseen, co-flatMap unseen, broadcast function unseen,
      tumbling window late, tumbling window no_output, tumbling window diverted,
      sliding window late, sliding window no_output, sliding window superseded, sliding window unseen,
      session window late, session window no_output, evicting window late, evicting window unseen,
      window join late, window join unmatched, window join no_output, window join unseen,
      coGroup late, coGroup no_output,
      interval join late, interval join unmatched, interval join unseen\
      """;

  /** How many of a job's false answers are printed. */
  private static final int MOST_REPORTED = 3;

  @TempDir Path folder;
  private final Set<String> tested = new TreeSet<>();

  @TestFactory
  Stream<DynamicTest> noAnswerIsFalse() {
    String count = System.getenv("GENERATED_JOBS");
    String seed = System.getenv("GENERATED_SEED");
    if (count == null && seed == null) {
      return Stream.concat(
          trials(LongStream.of(FIXED_SEEDS)),
          Stream.of(dynamicTest("every kind of claim was tested", this::assertAllWereTested)));
    }
    long first = seed == null ? new Random().nextInt(Integer.MAX_VALUE) : Long.parseLong(seed);
    return trials(LongStream.range(first, first + (count == null ? 1 : Long.parseLong(count))));
  }

  private Stream<DynamicTest> trials(LongStream seeds) {
    return seeds.mapToObj(seed -> dynamicTest("seed " + seed, () -> assertNoneFalse(seed)));
  }

  private void assertNoneFalse(long seed) {
    Plan plan = Generator.plan(seed);
    String job = "GENERATED_SEED=" + seed + " runs this job again: " + plan;
    List<String> wrong;
    try {
      wrong = new Trial(plan, tested).falseAnswers(folder.resolve("seed-" + seed));
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(job, e);
    }
    if (!wrong.isEmpty()) {
      String reports = String.join("\n", wrong.subList(0, Math.min(wrong.size(), MOST_REPORTED)));
      fail("%d answers are false.%n%s%n%s", wrong.size(), reports, job);
    }
  }

  private void assertAllWereTested() {
    assertThat(tested).contains(CLAIMS.split(",\\s"));
  }
}
