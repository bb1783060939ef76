package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Shared;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A result is not called missing while the work that could give it is, or was left, unfinished. */
class UnfinishedWorkTest {
  @TempDir Path folder;

  private final CountDownLatch hasHung = new CountDownLatch(1);

  @Test
  void aCallThatWasCancelledMayHaveGivenIt() {
    try (Job job = new Job(folder)) {
      Shared<CountDownLatch> hung = new Shared<>(hasHung);
      job.sink(job.source(new Events().kept(1)).map(event -> hang(hung, event)).name("Hang"));
      job.start();
      Await.until("the map hangs", () -> hasHung.getCount() == 0);
      job.cancel();

      job.cli.ask("id = 1").hasVerdict("unknown").shows("/waiting/held_by/operator", "Hang");
    }
  }

  @Test
  void aTimerThatHangsAsItFiresIsWaitedFor() {
    try (Job job = new Job(folder)) {
      Events events = new Events().kept(1).watermark(10);
      job.sink(
          job.source(events)
              .keyBy(event -> event.key)
              .process(new HangsInTimer(new Shared<>(hasHung)))
              .name("Timer")
              .keyBy(event -> event.key));
      job.start();
      Await.until("the timer hangs", () -> hasHung.getCount() == 0);

      // It is waited for at once, and blamed when it has stood still for a while.
      Await.cause(() -> job.cli.ask("id = 1").hasVerdict("waiting"), "held_up", "still_open")
          .shows("/waiting/held_by/operator", "Timer");
      job.cancel();
      job.cli.ask("id = 1").hasVerdict("unknown");
    }
  }

  @Test
  void aKeyedFunctionsOwnTimerIsWaitedForAlsoBehindTheWatermark() {
    try (Job job = new Job(folder)) {
      Events events = new Events().kept(1).watermark(100);
      job.sink(job.source(events).keyBy(event -> event.key).process(new SetsOwnTimer()).name("P"));
      job.start();
      job.cli.awaitWatermark(100);

      job.cli.ask("id = 1").hasVerdict("waiting").shows("/waiting/open/at", "P");
      job.cli.ask("id = 1", 0, 10).hasVerdict("waiting").shows("/waiting/open/at", "P");
    }
  }

  @Test
  void anInputThatWasNotReadToItsEndMayHaveHadIt() {
    try (Job job = new Job(folder)) {
      Queue<String> results =
          job.sink(job.env.fromSequence(0, Long.MAX_VALUE - 1).filter(UnfinishedWorkTest::slowly));
      job.start();
      Await.until("it has begun", () -> !results.isEmpty());

      assertThat(job.cli.run("text", "ask", "value = 999999999").out())
          .contains("is still reading")
          .doesNotContain("upstream of Flink");
      job.cancel();
      job.cli.ask("value = 999999999").hasVerdict("unknown").hasGap("K", "stopped");
    }
  }

  @Test
  void anEndlessSourceThatWasStoppedIsNotSaidToHaveLackedIt() {
    try (Job job = new Job(folder)) {
      job.sink(job.source(new Events().kept(1).watermark(1)));
      job.start();
      job.cli.awaitWatermark(1);
      job.cancel();

      assertThat(job.cli.run("text", "ask", "id = 2").out())
          .startsWith("MISSING")
          .contains("stopped before the input of S ended");
    }
  }

  private static boolean slowly(long number) throws InterruptedException {
    Thread.sleep(1);
    return true;
  }

  private static Event hang(Shared<CountDownLatch> hung, Event event) throws InterruptedException {
    hung.get().countDown();
    Thread.sleep(Long.MAX_VALUE);
    return event;
  }

  private static final class HangsInTimer extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;

    private final Shared<CountDownLatch> hung;

    HangsInTimer(Shared<CountDownLatch> hung) {
      this.hung = hung;
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      context.timerService().registerEventTimeTimer(event.id);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Event> out)
        throws InterruptedException {
      out.collect(hang(hung, new Event(1, "a", 1)));
    }
  }

  private static final class SetsOwnTimer extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      ((StreamingRuntimeContext) getRuntimeContext())
          .getProcessingTimeService()
          .registerTimer(System.currentTimeMillis() + 3_600_000, time -> out.collect(event));
    }
  }
}
