package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A join's explanations are checked against what the join really emitted. */
class WindowJoinTest {
  private static final int ROUNDS = 4;
  private static final int ROUND_MILLIS = 500;
  private static final int EVENTS_PER_ROUND = 400;

  @TempDir Path folder;
  private final Events events = new Events();

  private record Arrival(Event event, long timestamp, long watermark) {
    String describe(String reason) {
      return (event.amount < 0 ? "J.left " : "J.right ")
          + reason
          + " "
          + event.id
          + " at "
          + timestamp;
    }
  }

  @ParameterizedTest(
      name = "size {0}, slide {1}, offset {2}, lateness {3}, parallelism {4}, reuse {5}, crowd {6}")
  @CsvSource({
    "100, 100,  0,   0, 1, false,     0",
    "100, 100, 30, 150, 2, true,      0",
    "120,  40,  0,   0, 1, true,      0",
    "100,  30,  7,  90, 2, false,     0",
    "100, 100, 30, 150, 1, true,  40000",
    "100,  30,  7,  90, 1, false, 12000"
  })
  void everyInputIsJoinedOrLateOrUnmatched(
      long size,
      long slide,
      long offset,
      long lateness,
      int parallelism,
      boolean reuse,
      int crowd) {
    try (Job job =
        new Job(folder, "parallelism.default=" + parallelism, "pipeline.object-reuse=" + reuse)) {
      Queue<String> pairs =
          job.sink(Joins.byKey(job.source(events), windows(size, slide, offset), lateness));
      // Other keys, whose windows stay open until the middle, leave only the compact bookkeeping.
      IntStream.range(0, crowd)
          .forEach(n -> events.emit(new Event(-1, "c" + n, 1), 2 * ROUND_MILLIS));
      List<Arrival> arrivals = play(job, new Random(size + slide + offset));

      Set<Integer> joined = idsIn(pairs);
      List<String> expected = new ArrayList<>();
      for (Arrival arrival : arrivals) {
        long lastStart = arrival.timestamp - Math.floorMod(arrival.timestamp - offset, slide);
        boolean isLate = lastStart + size - 1 + lateness <= arrival.watermark;
        long firstEnd =
            arrival.timestamp + Math.floorMod(lastStart + size - 1 - arrival.timestamp, slide);
        if (!isLate && firstEnd + lateness <= arrival.watermark) {
          expected.add(arrival.describe("partly late"));
        }
        if (!joined.contains(arrival.event.id)) {
          expected.add(arrival.describe(isLate ? "late" : "unmatched"));
        }
      }
      assertThat(joined).isNotEmpty();
      assertThat(String.join("\n", expected))
          .contains("left late", "right late", "left unmatched", "right unmatched");

      Answer answer =
          job.cli
              .ask("TRUE", "--where", "id >= 0", "--limit", "all")
              .has("K", "complete", pairs.size());
      assertThat(explanations(job, answer)).containsExactlyInAnyOrderElementsOf(expected);
      assertThat(List.of(answer.marker("J.left"), answer.marker("J.right")))
          .containsOnly("complete");
    }
  }

  /** All of one side comes first, so that every key is unmatched at once. */
  @Test
  void aWindowOfAMillionKeysHasAllItsUnmatchedTuplesFound() {
    int keys = 1_000_000;
    try (Job job = new Job(folder, "execution.buffer-timeout.interval=100ms")) {
      DataStream<Long> numbers =
          job.env
              .fromSequence(0, 2 * keys - 1)
              .assignTimestampsAndWatermarks(
                  WatermarkStrategy.<Long>forMonotonousTimestamps()
                      .withTimestampAssigner((n, time) -> n));
      DataStream<Long> pairs =
          numbers
              .filter(n -> n < keys)
              .join(numbers.filter(n -> n >= keys && n % 1000 != 0))
              .where(n -> n % keys)
              .equalTo(n -> n % keys)
              .window(TumblingEventTimeWindows.of(Duration.ofHours(1)))
              .apply((left, right) -> left);
      pairs.getTransformation().setName("J");
      pairs.sinkTo(new DiscardingSink<>());
      job.run();

      Answer answer = job.cli.ask("TRUE").has("J.left", "complete", 1000);
      assertThat(job.cli.rows(answer.id()))
          .filteredOn(row -> row.get("at").asText().equals("J.left"))
          .hasSize(1000)
          .allSatisfy(row -> assertThat(row.get("rowtime")).isEqualTo(row.at("/tuple/value")));
    }
  }

  /** The question stands from the start, so that the gap is the join's and not its history's. */
  @Test
  void aJoinWithoutRoomForItsBookkeepingIsIncompleteRatherThanWrong() {
    try (Job job =
        new Job(
            folder,
            "erebus.history.memory=16kb",
            "erebus.overflow=block",
            "erebus.ask=TRUE",
            "erebus.ask-limit=all")) {
      Queue<String> pairs = job.sink(Joins.byKey(job.source(events), windows(120, 40, 0), 0));
      List<Arrival> arrivals = play(job, new Random(1));

      Set<Integer> joined = idsIn(pairs);
      List<String> absent =
          arrivals.stream()
              .filter(arrival -> !joined.contains(arrival.event.id))
              .map(arrival -> arrival.describe("unmatched"))
              .toList();
      Answer answer = job.cli.show("startup");
      answer.hasGap("J.left", "unrecorded").hasGap("J.right", "unrecorded");
      assertThat(explanations(job, answer))
          .filteredOn(explanation -> explanation.contains("unmatched"))
          .isNotEmpty()
          .isSubsetOf(absent);
    }
  }

  /** Each watermark reaches the join before the next round starts, which fixes who is late. */
  private List<Arrival> play(Job job, Random random) {
    job.start();
    List<Arrival> arrivals = new ArrayList<>();
    long watermark = Long.MIN_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      if (round > 0) {
        watermark = (long) round * ROUND_MILLIS - 1;
        events.watermark(watermark);
        job.cli.awaitWatermark(watermark);
      }
      for (int count = 0; count < EVENTS_PER_ROUND; count++) {
        Event event =
            new Event(arrivals.size(), "k" + random.nextInt(30), random.nextBoolean() ? -1 : 1);
        long timestamp = (long) round * ROUND_MILLIS + random.nextInt(-350, ROUND_MILLIS + 200);
        events.emit(event, timestamp);
        arrivals.add(new Arrival(event, timestamp, watermark));
      }
    }
    events.end();
    job.awaitEnd();
    return arrivals;
  }

  private static WindowAssigner<Object, TimeWindow> windows(long size, long slide, long offset) {
    return size == slide
        ? TumblingEventTimeWindows.of(Duration.ofMillis(size), Duration.ofMillis(offset))
        : SlidingEventTimeWindows.of(
            Duration.ofMillis(size), Duration.ofMillis(slide), Duration.ofMillis(offset));
  }

  private static Set<Integer> idsIn(Collection<String> pairs) {
    return pairs.stream()
        .flatMap(pair -> Stream.of(pair.replaceAll("[()]", "").split(",")))
        .map(Integer::valueOf)
        .collect(Collectors.toSet());
  }

  private static List<String> explanations(Job job, Answer answer) {
    return job.cli.rows(answer.id()).stream()
        .filter(row -> row.get("at").asText().startsWith("J."))
        .map(
            row ->
                "%s %s %s at %s"
                    .formatted(
                        row.get("at").asText(),
                        (row.path("partly").asBoolean() ? "partly " : "")
                            + row.get("reason").asText(),
                        row.at("/tuple/id"),
                        row.get("rowtime")))
        .toList();
  }
}
