package dev.erebus.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Shared;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A subtask that cannot hand over its tuples is named, and answers once it moves again. */
class SilenceTest {
  private static final int HANGS = 20;

  @TempDir Path folder;
  private final Events events = new Events();
  private final Shared<CountDownLatch> hasHung = new Shared<>(new CountDownLatch(1));
  private final Shared<CountDownLatch> mayGoOn = new Shared<>(new CountDownLatch(1));

  @Test
  void aHungSubtaskAmongHealthyOnes() {
    try (Job job = new Job(folder, "parallelism.default=2")) {
      DataStream<Event> dealt =
          job.source(events).partitionCustom((id, all) -> id % all, (Event e) -> e.id + 1);
      job.sink(hanging(Event.keepPositive(dealt)));
      events.dropped(10, 11).kept(HANGS).dropped(30, 31).watermark(99);
      job.start();

      Answer answer = askWhileHung(job).hasVerdict("unknown").hasGap("F", "silent");
      assertThat(answer.at("F").get("gaps").findValuesAsText("subtask")).containsExactly("1");
      assertThat(job.cli.ids(answer.id(), "F")).contains(11, 31);

      mayGoOn.get().countDown();
      job.cli.awaitWatermark(99);
      job.cli.ask("amount = 0", 0, 100).hasVerdict("missing").has("F", "complete", 4);
    }
  }

  /** F's task waits for a network buffer in the midst of a tuple, so none of its timers fire. */
  @Test
  void aBackpressuredSubtask() {
    Shared<AtomicBoolean> isFlooding = new Shared<>(new AtomicBoolean(true));
    try (Job job = new Job(folder)) {
      DataStream<Event> flood =
          Event.keepPositive(job.source(events))
              .flatMap(
                  (Event event, Collector<Event> out) -> {
                    while (isFlooding.get().get()) {
                      out.collect(event);
                    }
                  })
              .returns(Event.class);
      job.sink(hanging(flood.rebalance()));
      events.dropped(10).kept(HANGS).dropped(30).watermark(99);
      job.start();

      askWhileHung(job).hasVerdict("unknown").hasGap("F", "silent");

      isFlooding.get().set(false);
      mayGoOn.get().countDown();
      job.cli.awaitWatermark(99);
      job.cli.ask("amount = 0", 0, 100).hasVerdict("missing").has("F", "complete", 2);
    }
  }

  private DataStream<Event> hanging(DataStream<Event> stream) {
    Shared<CountDownLatch> hung = hasHung;
    Shared<CountDownLatch> release = mayGoOn;
    return stream.map(
        event -> {
          hung.get().countDown();
          release.get().await();
          return event;
        });
  }

  private Answer askWhileHung(Job job) {
    Await.until("the call hangs", () -> hasHung.get().getCount() == 0);
    return job.cli.ask("amount = 0", "--from=0", "--to=100", "--timeout=1s");
  }
}
