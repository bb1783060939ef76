package dev.erebus.tests.provenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.functions.RichJoinFunction;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Provenance on a job that runs, forgets or is restored. */
class HistoryTest {
  private static final Duration TENTH = Duration.ofMillis(100);
  private static final String[] RESTARTS = {
    "execution.checkpointing.interval=1h",
    "restart-strategy.type=fixed-delay",
    "restart-strategy.fixed-delay.delay=1ms"
  };

  @TempDir Path folder;
  private final Events events = new Events();

  @Test
  void aRunningJobTellsWhereEachInputEnded() {
    events.kept(10, 20).dropped(30).watermark(99).kept(40, 150);
    try (Job job = Lineage.job(folder, "parallelism.default=2")) {
      sums(job);
      job.start();
      job.cli.awaitWatermark(99);

      Await.until("the last event has come", () -> Lineage.ends(job.cli, "id = 150").size() == 1);
      assertThat(Lineage.ends(job.cli, "TRUE"))
          .containsExactly(
              "10: F>W>K result",
              "20: F>W>K result",
              "30: F filtered",
              "40: F>W late",
              "150: F>W open");
      assertThat(job.cli.run("text", "ask", "id = 10", "--to", "100", "--without", "id = 20").out())
          .contains(
              """
                  99  id=10 key='a' amount=2
                    from 2 records of S:
                      10  id=10 key='a' amount=1
                      20  id=20 key='a' amount=1
              """,
              """
              Without the records of S with id = 20
                  1 result would depend on a changed aggregate
              """);
      assertThat(job.cli.run("text", "trace", "S", "amount > 0", "--limit", "3").out())
          .contains("4 records of S with amount > 0", "3 of the 4 records were followed")
          .contains("2 in a result at K", "1 late at W", "F > W > in a result at K");
      assertThat(job.cli.runFolder().resolve("active").toFile().list()).containsExactly("present");
    }
  }

  @Test
  void saysWhenHistoryHasRunOut() {
    events.kept(10).watermark(50);
    try (Job job = Lineage.job(folder, "erebus.history.age=30ms")) {
      sums(job);
      job.start();
      job.cli.awaitWatermark(50);
      events.kept(90).watermark(99);
      job.cli.awaitWatermark(99);

      assertThat(Lineage.at(job.cli, "K", "--without", "id = 10"))
          .containsExactly("10,a,2 < 90 unknown (incomplete: history ran out at W)");
    }
  }

  @Test
  void aPairIsFollowedAcrossASavepointByTheArchive() {
    events.add("a", -1, 10, 20).add("a", 1, 30).watermark(40);
    String savepoint;
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true")) {
      join(job);
      job.start();
      job.cli.awaitWatermark(40);
      savepoint = job.stopWithSavepoint();
    }
    assertThat(Snapshots.TAKEN).hasPositiveValue();

    events.add("a", 1, 50).end();
    try (Job job =
        Lineage.job(
            folder, "erebus.history.archive.enabled=true", "parallelism.default=2", savepoint)) {
      join(job);
      job.run();

      assertThat(Lineage.at(job.cli, "K"))
          .containsExactlyInAnyOrder(
              "10+30 < 10 30", "10+50 < 10 50", "20+30 < 20 30", "20+50 < 20 50");
    }
    try (Job job = Lineage.job(folder.resolve("elsewhere"), savepoint)) {
      join(job);
      job.run();

      assertThat(Lineage.at(job.cli, "K"))
          .hasSize(4)
          .allMatch(line -> line.contains("incomplete: history from before a restore is missing"));
    }
  }

  @Test
  void whatAFailoverReplaysCountsOnce() {
    events.kept(10).watermark(20);
    try (Job job = Lineage.job(folder, RESTARTS)) {
      sums(job);
      job.start();
      job.cli.awaitWatermark(20);
      job.checkpoint();
      events.kept(30).watermark(40);
      job.cli.awaitWatermark(40);
      events.failOnce().emit(new Event(50, "a", 1), 50).end();
      job.awaitEnd();

      assertThat(Lineage.at(job.cli, "K")).containsExactly("10,a,3 < 10 30 50");
    }
  }

  @Test
  void aWindowThatOpensAgainAfterARestoreIsEmpty() {
    events.kept(10).watermark(99).kept(20, 110).watermark(120);
    String savepoint;
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true")) {
      sums(job);
      job.start();
      job.cli.awaitWatermark(120);
      savepoint = job.stopWithSavepoint();
    }
    events.kept(30, 130).end();
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true", savepoint)) {
      sums(job);
      job.run();

      assertThat(Lineage.at(job.cli, "K"))
          .containsExactlyInAnyOrder("10,a,1 < 10", "30,a,1 < 30", "110,a,2 < 110 130");
      assertThat(Lineage.ends(job.cli, "id < 100"))
          .containsExactly("10: F>W>K result", "20: F>W late", "30: F>W>K result");
    }
  }

  @Test
  void drainingClosesEveryWindow() {
    events.kept(10).watermark(20);
    String savepoint;
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true")) {
      sums(job);
      job.start();
      job.cli.awaitWatermark(20);
      savepoint = job.drain();
    }
    events.kept(30).end();
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true", savepoint)) {
      sums(job);
      job.run();

      assertThat(Lineage.at(job.cli, "K")).containsExactlyInAnyOrder("10,a,1 < 10", "30,a,1 < 30");
    }
  }

  @Test
  void overTwoRestoresOnlyAWindowThatClosedInBetweenIsInDoubt() {
    events.kept(10, 110).watermark(50);
    String savepoint;
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true")) {
      sums(job);
      job.start();
      job.cli.awaitWatermark(50);
      savepoint = job.stopWithSavepoint();
    }
    events.kept(120).watermark(150);
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true", savepoint)) {
      sums(job);
      job.start();
      job.cli.awaitWatermark(150);
      savepoint = job.stopWithSavepoint();
    }
    events.kept(30, 130).end();
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true", savepoint)) {
      sums(job);
      job.run();

      assertThat(Lineage.at(job.cli, "K"))
          .containsExactlyInAnyOrder(
              "10,a,1 < 10",
              "30,a,1 < 10 30 (a superset: W may have opened the window anew after a restore)",
              "110,a,3 < 110 120 130");
    }
  }

  @Test
  void aPauseAtTheSavepointLeavesInDoubtWhichWindowsHadClosed() {
    events.kept(10).watermark(120);
    String savepoint;
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true")) {
      sums(job);
      job.start();
      job.cli.awaitWatermark(120);
      job.cli.run("json", "pause").succeeded();
      savepoint = job.stopWithSavepoint();
    }
    events.kept(30).end();
    try (Job job = Lineage.job(folder, "erebus.history.archive.enabled=true", savepoint)) {
      sums(job);
      job.run();

      assertThat(Lineage.at(job.cli, "K"))
          .filteredOn(line -> line.startsWith("30,a,1 < 10 30"))
          .singleElement(STRING)
          .contains("a superset: W may have opened the window anew after a restore");
    }
  }

  @Test
  void followingThroughAFailoverCountsEachFateOnce() {
    events.watermark(0);
    try (Job job = Lineage.job(folder, RESTARTS)) {
      sums(job);
      job.start();
      job.checkpoint();
      events.kept(10).watermark(99);
      job.cli.awaitWatermark(99);
      try (Command following =
          job.cli.start("text", "ask", "TRUE", "--follow", "--without", "id = 10")) {
        Await.until("the result is read", () -> following.errSoFar().contains("K: 1 results"));
        events.failOnce().end();
        job.awaitEnd();

        assertThat(following.await().out()).contains("1 result would vanish");
      }
    }
  }

  @Test
  void withItOffNothingMoreIsRecordedAndTheCommandSaysHowToTurnItOn() {
    events.kept(10, 20).dropped(30).end();
    try (Job job = new Job(folder)) {
      sums(job);
      job.run();

      assertThat(job.cli.newestJob().required("recorded").asLong())
          .as("one drop, one result")
          .isEqualTo(2);
      for (Command.Result refused :
          List.of(
              job.cli.run("text", "ask", "TRUE", "--why"),
              job.cli.run("text", "trace", "S", "TRUE"))) {
        assertThat(refused.exit()).isEqualTo(2);
        assertThat(refused.err()).contains("does not record provenance", "erebus.provenance=true");
      }
    }
  }

  private void sums(Job job) {
    job.sink(
        Event.keepPositive(job.source(events))
            .setParallelism(1)
            .keyBy(event -> event.key)
            .window(TumblingEventTimeWindows.of(TENTH))
            .reduce(Event::plus)
            .name("W"));
  }

  private void join(Job job) {
    SingleOutputStreamOperator<Event> source =
        (SingleOutputStreamOperator<Event>) job.source(events);
    source.uid("source");
    DataStream<String> pairs =
        Joins.side(source, true)
            .join(Joins.side(source, false))
            .where(event -> event.key)
            .equalTo(event -> event.key)
            .window(TumblingEventTimeWindows.of(TENTH))
            .apply(new Snapshots());
    pairs.getTransformation().setUid("join");
    job.sink(pairs);
  }

  /** Flink must still find it, behind what counts its pairs. */
  private static final class Snapshots extends RichJoinFunction<Event, Event, String>
      implements CheckpointedFunction {
    static final AtomicInteger TAKEN = new AtomicInteger();
    private static final long serialVersionUID = 1L;

    @Override
    public String join(Event left, Event right) {
      return left.id + "+" + right.id;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
      TAKEN.incrementAndGet();
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {}
  }
}
