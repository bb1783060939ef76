package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.erebus.Expectation;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** {@code expect} in a user's test. {@code src/user} has the same on Flink's test utilities. */
class ExpectationTest {
  @TempDir Path folder;

  private static String failureOf(Executable assertion) {
    return assertThrows(AssertionError.class, assertion).getMessage();
  }

  @Test
  void aFailureSaysWhatTheCommandPrints() {
    try (Job job = new Job(folder)) {
      Events events = new Events();
      events.emit(new Event(1, "a", -1), 1).emit(new Event(2, "a", 1), 2);
      events.emit(new Event(3, "b", -1), 3).emit(new Event(4, "b", 1), 14).end();
      job.sink(
          Joins.byKey(job.source(events), TumblingEventTimeWindows.of(Duration.ofMillis(10)), 0));
      Expectation paired = job.erebus.expect("f0 = 1");
      Expectation unpaired = job.erebus.expect("f0 = 3");
      job.run();

      paired.assertMet();
      unpaired.assertMissing();
      assertThat(failureOf(paired::assertMissing) + "\n")
          .startsWith("MET")
          .isEqualTo(job.cli.run("text", "show", "startup-1").out());
      assertThat(failureOf(unpaired::assertMet) + "\n")
          .startsWith("MISSING")
          .contains("J.left", "id=4")
          .isEqualTo(job.cli.run("text", "show", "startup-2").out());
    }
  }

  @Test
  void anInputLargerThanHistoryGetsATrueVerdictWithNoChannelSet() {
    try (Job job = new Job(folder, "erebus.channel=", "erebus.history.memory=16kb")) {
      job.sink(job.env.fromSequence(0, 99_999).filter(n -> n % 2 == 0).name("F"));
      Expectation first = job.erebus.expect("value = 0");
      Expectation odd = job.erebus.expect("value IN (1, 50001, 99999)");
      job.run();

      first.assertMet();
      odd.assertMissing();
      assertThat(failureOf(odd::assertMet)).contains("dropped 3 records");
    }
  }

  @Test
  void aRunningJobIsWaitedForAndACancelledOneLeavesTheVerdictUnknown() {
    try (Job job = new Job(folder)) {
      Events events = new Events();
      events.emit(new Event(1, "a", 5), 1).watermark(10);
      job.filter(events);
      Expectation kept = job.erebus.expect("id = 1");
      Expectation passed = job.erebus.expect("id = 2 AND rowtime < 10");
      Expectation open = job.erebus.expect("id = 2");
      job.submit();

      kept.assertMet();
      passed.assertMissing();
      job.cancel();
      assertThat(failureOf(open::assertMissing))
          .startsWith("UNKNOWN")
          .contains("stopped")
          .isEqualTo(failureOf(open::assertMet));
    }
  }

  @Test
  void aFailoverIsWaitedOut() {
    try (Job job =
        new Job(
            folder, "restart-strategy.type=fixed-delay", "restart-strategy.fixed-delay.delay=1s")) {
      Events events = new Events();
      events.failOnce();
      job.filter(events.kept(1));
      Expectation kept = job.erebus.expect("id = 1");
      job.submit();

      kept.assertMet();
    }
  }

  @Test
  void aFaultyExpectationIsRefusedAtExecute() {
    try (Job job = new Job(folder)) {
      job.filter(new Events().end());
      Expectation misspelt = job.erebus.expect("id = 1 AND amuont > 0");

      assertThatIllegalArgumentException()
          .isThrownBy(job.env::execute)
          .withMessageContainingAll(
              "expect(\"id = 1 AND amuont > 0\")", "(column 12)", "did you mean amount?");
      assertThatIllegalStateException()
          .isThrownBy(misspelt::assertMissing)
          .withMessageContaining("refused");
    }
  }

  @Test
  void ofChoosesASinkOrAnOperator() {
    try (Job job = new Job(folder)) {
      DataStream<Event> all = job.source(new Events().emit(new Event(1, "a", -1), 1).end());
      job.sink(all, "All");
      job.sink(Event.keepPositive(all));
      Expectation inAll = job.erebus.expect("id = 1").of("All");
      Expectation inKept = job.erebus.expect("id = 1").of("K");
      job.run();

      inAll.assertMet();
      inKept.assertMissing();
      assertThatIllegalStateException()
          .isThrownBy(() -> inAll.of("K"))
          .withMessageContaining("before execute()");
    }
  }

  @Test
  void neitherAssertionPassesForAJobThatWasNotWatched() {
    try (Job job = new Job(folder, "erebus.enabled=false")) {
      job.filter(new Events().end());
      Expectation any = job.erebus.expect("TRUE");
      assertThatIllegalStateException()
          .isThrownBy(any::assertMissing)
          .withMessageContaining("no job has been executed");

      job.run();
      assertThatIllegalStateException()
          .isThrownBy(any::assertMissing)
          .withMessageContaining("erebus.enabled is false");
    }
  }
}
