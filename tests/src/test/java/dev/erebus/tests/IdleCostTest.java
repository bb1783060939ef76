package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The work that a job with nothing to do is put to, in counts. */
class IdleCostTest {
  private static final int FILTERS = 30;
  private static final int SUBTASKS = 2;

  @TempDir Path folder;
  private final Events events = new Events();

  @Test
  void idleTasksSleepAndEachWaitsOnlyOnceAsItEnds() {
    try (Job job = new Job(folder, "parallelism.default=" + SUBTASKS)) {
      DataStream<Event> stream =
          job.source(events).rebalance().filter(event -> true).name("Sleeper").disableChaining();
      for (int filter = 0; filter < FILTERS; filter++) {
        int dropped = filter;
        stream = stream.filter(event -> event.id != dropped).name("F" + filter);
      }
      job.sink(stream);
      events.kept(IntStream.range(0, FILTERS).toArray()).watermark(99);
      job.start();
      job.cli.awaitWatermark(99);
      File statuses = job.cli.runFolder().resolve("status").toFile();

      long start = System.nanoTime();
      long wakeUpsBefore = wakeUpsOfSleepers();
      long first = lastNumberIn(statuses);
      Await.value(() -> lastNumberIn(statuses), number -> number >= first + 2);
      long wakeUps = wakeUpsOfSleepers() - wakeUpsBefore;
      // A timer would wake each ten times a second.
      assertThat(wakeUps).isLessThanOrEqualTo(SUBTASKS * (4 + secondsSince(start)));

      events.kept(3);
      Await.value(() -> job.cli.ask("id = 3").count("F3"), count -> count == 2);

      start = System.nanoTime();
      long idled = lastNumberIn(statuses);
      events.end();
      job.awaitEnd();
      assertThat(lastNumberIn(statuses) - idled).isLessThan(FILTERS / 2 + secondsSince(start));
      job.cli.ask("id = 29").hasVerdict("missing").has("F29", "complete", 1);
    }
  }

  private static long secondsSince(long start) {
    return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
  }

  private static long wakeUpsOfSleepers() {
    List<ThreadInfo> tasks =
        Stream.of(ManagementFactory.getThreadMXBean().dumpAllThreads(false, false, 0))
            .filter(thread -> thread.getThreadName().startsWith("Sleeper"))
            .toList();
    assertThat(tasks).hasSize(SUBTASKS);
    return tasks.stream().mapToLong(ThreadInfo::getWaitedCount).sum();
  }

  private static long lastNumberIn(File series) {
    return Stream.of(series.list((in, name) -> name.endsWith(".json")))
        .mapToLong(name -> Long.parseLong(name.split("\\.")[1]))
        .max()
        .orElseThrow();
  }
}
