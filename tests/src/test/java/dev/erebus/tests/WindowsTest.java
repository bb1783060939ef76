package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Counters;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.evictors.CountEvictor;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Windows on disordered input, against a model of Flink's rules and against Flink's own count. */
class WindowsTest {
  private static final long GAP = 40;

  @TempDir Path folder;
  private final Events events = new Events();

  private record Arrival(Event event, long timestamp, long watermark) {}

  @ParameterizedTest(name = "size {0}, slide {1}, lateness {2}, evictor {3}")
  @CsvSource({
    "100, 100, 0, false",
    "100, 100, 70, false",
    "120, 40, 30, false",
    "120, 40, 30, true",
    "30, 100, 0, false"
  })
  void aLateTupleExplainsJustTheWindowsThatItMissed(
      long size, long slide, long lateness, boolean evicts) {
    try (Job job = new Job(folder)) {
      WindowedStream<Event, String, TimeWindow> windows =
          byKey(job)
              .window(SlidingEventTimeWindows.of(Duration.ofMillis(size), Duration.ofMillis(slide)))
              .allowedLateness(Duration.ofMillis(lateness));
      job.sink(
          (evicts ? windows.evictor(CountEvictor.of(1_000)) : windows)
              .reduce(Event::plus)
              .name("W"));
      List<Arrival> arrivals = play(job);

      long dropped = Counters.of("W", "numLateRecordsDropped");
      assertThat(dropped).isPositive();
      // Flink also counts an old tuple that falls between two windows, which no question is about.
      if (slide <= size) {
        job.cli.ask("TRUE").showsAt("W", "/late/wholly", dropped);
      }
      for (long[] range : new long[][] {{-1_000, 3_000}, {400, 520}, {800, 900}}) {
        List<Integer> expected =
            ids(
                arrivals,
                arrival ->
                    ends(arrival.timestamp, size, slide)
                        .anyMatch(
                            end ->
                                end + lateness <= arrival.watermark
                                    && end >= range[0]
                                    && end < range[1]));
        Answer answer =
            job.cli.ask("TRUE", range[0], range[1]).has("W", "complete", expected.size());
        assertThat(job.cli.ids(answer.id(), "W")).isEqualTo(expected);
      }
      long shortfall =
          arrivals.stream()
              .flatMapToLong(
                  arrival ->
                      ends(arrival.timestamp, size, slide)
                          .filter(end -> end + lateness <= arrival.watermark)
                          .map(end -> arrival.watermark - end - lateness + 1))
              .max()
              .orElseThrow();
      job.cli.ask("TRUE", -1_000, 3_000).showsAt("W", "/late/more_needed", shortfall);
    }
  }

  @Test
  void lateTuplesOfSessionsAreThoseThatFlinkCounts() {
    try (Job job = new Job(folder)) {
      Queue<String> sessions =
          job.sink(
              byKey(job)
                  .window(EventTimeSessionWindows.withGap(Duration.ofMillis(GAP)))
                  .reduce(Event::plus)
                  .name("W"));
      int total = play(job).size();

      long dropped = Counters.of("W", "numLateRecordsDropped");
      assertThat(dropped)
          .isPositive()
          .isEqualTo(
              total
                  - sessions.stream().mapToInt(line -> Integer.parseInt(line.split(",")[2])).sum());
      job.cli.ask("TRUE").has("W", "complete", dropped);
    }
  }

  @Test
  void aSilentSlidingWindowIsNotConfusedWithItsNeighbours() {
    try (Job job = new Job(folder)) {
      WindowFunction<Event, Event, String, TimeWindow> pairs =
          (key, window, tuples, out) -> {
            Iterator<Event> each = tuples.iterator();
            each.next();
            each.forEachRemaining(out::collect);
          };
      job.sink(
          byKey(job)
              .window(SlidingEventTimeWindows.of(Duration.ofMillis(200), Duration.ofMillis(100)))
              .apply(pairs, TypeInformation.of(Event.class))
              .name("W"));
      events.kept(50, 150).end();
      job.run();

      assertThat(job.cli.ids(job.cli.ask("TRUE", 0, 100).id(), "W")).containsExactly(50);
      job.cli.ask("TRUE", 100, 200).hasVerdict("met").has("W", "complete", 0);
      assertThat(job.cli.ids(job.cli.ask("TRUE", 200, 300).id(), "W")).containsExactly(150);
    }
  }

  private KeyedStream<Event, String> byKey(Job job) {
    return job.source(events).keyBy(event -> event.key);
  }

  /** With one channel, tuples and watermarks reach the window in the order of the script. */
  private List<Arrival> play(Job job) {
    Random random = new Random(1);
    List<Arrival> arrivals = new ArrayList<>();
    long watermark = Long.MIN_VALUE;
    for (int id = 0; id < 600; id++) {
      if (id % 25 == 24) {
        watermark = 2L * id;
        events.watermark(watermark);
      }
      arrivals.add(
          new Arrival(
              new Event(id, "k" + random.nextInt(20), 1),
              2L * id + random.nextInt(-250, 100),
              watermark));
      events.emit(arrivals.get(id).event, arrivals.get(id).timestamp);
    }
    events.end();
    job.run();
    return arrivals;
  }

  /** The last instant of each window that holds a timestamp. */
  private static LongStream ends(long timestamp, long size, long slide) {
    return LongStream.rangeClosed(timestamp - size + 1, timestamp)
        .filter(start -> Math.floorMod(start, slide) == 0)
        .map(start -> start + size - 1);
  }

  private static List<Integer> ids(List<Arrival> arrivals, Predicate<Arrival> test) {
    return arrivals.stream().filter(test).map(arrival -> arrival.event.id).toList();
  }
}
