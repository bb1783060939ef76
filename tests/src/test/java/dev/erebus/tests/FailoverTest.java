package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Cluster;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Shared;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever attempts Flink makes at a subtask, what really happened counts, and counts once. */
class FailoverTest {
  private static final String[] RESTARTS = {
    "execution.checkpointing.interval=1d",
    "restart-strategy.type=fixed-delay",
    "restart-strategy.fixed-delay.delay=0s"
  };

  @TempDir Path folder;

  private final Events events = new Events();

  @ParameterizedTest(name = "after a checkpoint: {0}")
  @ValueSource(booleans = {true, false})
  void whatASourceDoesNotGiveAgainIsNotErased(boolean hasCheckpoint) {
    try (Job job = new Job(folder, RESTARTS)) {
      events.neverRewind();
      Queue<String> results = job.filter(events.dropped(1).kept(2).watermark(9));
      job.start();
      job.cli.awaitWatermark(9);
      if (hasCheckpoint) {
        job.checkpoint();
      }
      events.dropped(11).kept(12).failOnce();
      events.dropped(21).kept(22).end();
      job.awaitEnd();

      assertThat(results).containsExactly("2,a,1", "12,a,1", "22,a,1");
      job.cli.ask("id = 12").hasVerdict("met");
      job.cli.ask("id = 11").hasVerdict("missing").has("F", "complete", 1);
      Answer all = job.cli.ask("TRUE").has("F", "complete", 3).has("K", "complete", 3);
      assertThat(job.cli.ids(all.id(), "F")).containsExactly(1, 11, 21);
      job.cli.ask("id = 3", 0, 5).shows("/hints", "[]");
      // With too few kept to compare, there is no telling whether they came again.
      job.cli.ask("TRUE", "--limit", "0").hasGap("F", "failover");
    }
  }

  @Test
  void aRestartBeforeAnyTupleIsNoGap() {
    try (Job job = new Job(folder, RESTARTS)) {
      DataStream<Event> kept = job.source(events).filter(new OpensSecondTime()).name("F");
      job.sink(kept.rebalance());
      events.dropped(1).kept(2).end();
      job.run();

      Answer answer = job.cli.ask("id = 1").hasVerdict("missing").has("F", "complete", 1);
      answer.shows("/failures/0/at", "[\"F\"]", "/failures/0/restarts", 1);
    }
  }

  @Test
  void anOperatorThatHadFinishedBeforeARestoreIsNotWaitedFor() {
    Events backfill = new Events().dropped(1);
    backfill.end();
    String savepoint;
    try (Job job = new Job(folder, "execution.checkpointing.interval=200ms")) {
      union(job, backfill);
      events.watermark(9);
      job.start();
      job.cli.awaitWatermark(9);
      job.awaitFinishedTask();
      savepoint = job.stopWithSavepoint();
    }
    try (Job job = new Job(folder, savepoint)) {
      union(job, backfill);
      events.dropped(50).watermark(99);
      job.start();
      job.cli.awaitWatermark(99);

      Answer answer = job.cli.ask("id = 50", 40, 60).hasVerdict("missing");
      answer.has("Old", "complete", 0).has("F", "complete", 1);
      job.cli.ask("id = 1", 0, 5).has("Old", "complete", 1);
    }
  }

  @ParameterizedTest(name = "attempt {0} wins")
  @ValueSource(ints = {0, 1})
  void ofSpeculativeAttemptsTheOneThatFinishedCounts(int winner) throws Exception {
    Stream<String> settings =
        Stream.of(
            "execution.target=local",
            "execution.attached=true",
            "execution.runtime-mode=BATCH",
            "taskmanager.numberOfTaskSlots=4",
            "execution.batch.speculative.enabled=true",
            "execution.batch.speculative.block-slow-node-duration=0s",
            "slow-task-detector.check-interval=50ms",
            "slow-task-detector.execution-time.baseline-lower-bound=200ms",
            "slow-task-detector.execution-time.baseline-ratio=0.5");
    Stream<String> loopback = Cluster.ON_LOOPBACK.entrySet().stream().map(Object::toString);
    try (Job job = new Job(folder, Stream.concat(settings, loopback).toArray(String[]::new))) {
      DataStream<Long> numbers = job.env.fromSequence(0, 99).rebalance();
      job.sink(numbers.filter(new Race(winner)).name("F").setParallelism(2).rebalance());
      job.env.execute("test");

      job.cli.ask("TRUE").shows("/state", "finished").has("F", "complete", 20);
    }
  }

  private void union(Job job, Events backfill) {
    DataStream<Event> old = job.source(backfill).filter(event -> event.amount > 0).name("Old");
    job.sink(old.union(Event.keepPositive(job.source(events))));
  }

  private static final class OpensSecondTime extends RichFilterFunction<Event> {
    private static final long serialVersionUID = 1L;

    private final Shared<AtomicBoolean> hasTried = new Shared<>(new AtomicBoolean());

    @Override
    public void open(OpenContext context) {
      if (!hasTried.get().getAndSet(true)) {
        throw new IllegalStateException("not yet");
      }
    }

    @Override
    public boolean filter(Event event) {
      return event.amount > 0;
    }
  }

  /**
   * Subtask 0 stops halfway until its second attempt has come as far. The loser goes no further.
   */
  private static final class Race extends RichFilterFunction<Long> {
    private static final long serialVersionUID = 1L;

    private final Shared<CountDownLatch> halfway = new Shared<>(new CountDownLatch(2));
    private final int winner;
    private int seen;

    Race(int winner) {
      this.winner = winner;
    }

    @Override
    public boolean filter(Long number) throws InterruptedException {
      if (getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0 && ++seen == 25) {
        halfway.get().countDown();
        assertThat(halfway.get().await(1, TimeUnit.MINUTES)).as("a second attempt").isTrue();
        if (getRuntimeContext().getTaskInfo().getAttemptNumber() != winner) {
          Thread.sleep(Long.MAX_VALUE);
        }
      }
      return number % 5 != 0;
    }
  }
}
