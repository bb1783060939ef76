package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import dev.erebus.tests.harness.Shared;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.functions.windowing.AllWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A function copies a redacted value into another attribute of its input, which is read later. */
class CopiedSecretsTest {
  private static final String REDACT = "erebus.redact=email";
  private static final String SECRET = "hushhush";

  @TempDir Path folder;

  public static final class Visit {
    public int id = 1;
    public String email = SECRET;
    public String url = "/lookup?u=";

    void expose() {
      url += email;
    }
  }

  private static Script<Visit> oneVisit() {
    return new Script<>(TypeInformation.of(Visit.class)).emit(new Visit(), 15);
  }

  private void assertHidden(Job job) throws IOException {
    assertThat(job.cli.run("text", "ask", "TRUE").out()).doesNotContain(SECRET);
    assertThat(Folders.text(job.cli.channel)).doesNotContain(SECRET);
  }

  @Test
  void inTheTupleOfAFailure() throws IOException {
    try (Job job = new Job(folder, REDACT)) {
      job.sink(
          job.source(oneVisit())
              .map(
                  visit -> {
                    visit.expose();
                    return 1 / (visit.id - 1);
                  })
              .name("M"));
      assertThatThrownBy(job::run).hasRootCauseInstanceOf(ArithmeticException.class);

      job.cli.ask("TRUE").shows("/failures/0/at/0", "M");
      assertHidden(job);
    }
  }

  @Test
  void inAWindowThatFiresForItAgain() throws IOException {
    try (Job job = new Job(folder, REDACT)) {
      AllWindowFunction<Visit, Integer, TimeWindow> silent =
          (window, visits, out) -> visits.forEach(Visit::expose);
      job.sink(
          job.source(oneVisit().end())
              .windowAll(SlidingEventTimeWindows.of(Duration.ofMillis(20), Duration.ofMillis(10)))
              .apply(silent, Types.INT)
              .name("W"));
      job.run();

      job.cli.ask("TRUE").has("W", "complete", 2);
      assertHidden(job);
    }
  }

  @Test
  void inACallThatIsRestored() throws IOException {
    CountDownLatch firstCall = new CountDownLatch(1);
    String savepoint;
    try (Job job = new Job(folder, REDACT)) {
      callFor(job, oneVisit(), new Shared<>(firstCall));
      job.start();
      Await.until("the call is open", () -> firstCall.getCount() == 0);
      savepoint = job.takeSavepoint();
    }
    try (Job job = new Job(folder, REDACT, savepoint)) {
      callFor(job, oneVisit().end(), new Shared<>(firstCall));
      job.run();

      assertThat(job.cli.ask("TRUE").count("Call")).isEqualTo(1);
      assertHidden(job);
    }
  }

  /** The first call is never answered, and a later one gives nothing. */
  private static void callFor(Job job, Script<Visit> visits, Shared<CountDownLatch> firstCall) {
    AsyncFunction<Visit, Integer> call =
        (visit, result) -> {
          visit.expose();
          if (firstCall.get().getCount() == 0) {
            result.complete(List.of());
          }
          firstCall.get().countDown();
        };
    job.sink(
        AsyncDataStream.orderedWait(job.source(visits), call, 1, TimeUnit.HOURS)
            .returns(Types.INT)
            .name("Call"));
  }
}
