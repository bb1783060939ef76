package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An interval join's explanations are checked against what it really emitted. */
class IntervalJoinTest {
  @TempDir Path folder;
  private final Events events = new Events();

  private record Arrival(Event event, long timestamp, long watermark) {}

  @ParameterizedTest(name = "from {0} to {1}, parallelism {2}, reuse {3}")
  @CsvSource({"-20, 30, 1, false", "10, 40, 2, true", "-40, -5, 1, true"})
  void everyInputIsJoinedOrLateOrUnmatched(long lower, long upper, int parallelism, boolean reuse) {
    try (Job job =
        new Job(folder, "parallelism.default=" + parallelism, "pipeline.object-reuse=" + reuse)) {
      Queue<String> pairs = join(job, lower, upper);
      List<Arrival> arrivals = play(job, new Random(lower));

      Set<String> joined =
          pairs.stream().flatMap(pair -> Stream.of(pair.split(" "))).collect(Collectors.toSet());
      List<String> expected =
          arrivals.stream()
              .filter(arrival -> !joined.contains("" + arrival.event.id))
              .map(
                  arrival ->
                      (arrival.event.amount < 0 ? "J.left " : "J.right ")
                          + (arrival.timestamp < arrival.watermark ? "late " : "unmatched ")
                          + arrival.event.id
                          + " at "
                          + arrival.timestamp)
              .toList();
      assertThat(joined).isNotEmpty();
      assertThat(String.join("\n", expected))
          .contains("left late", "right late", "left unmatched", "right unmatched");
      assertThat(job.cli.rows(job.cli.ask("TRUE", "--limit", "all").id()))
          .filteredOn(row -> row.get("at").asText().startsWith("J."))
          .map(
              row ->
                  "%s %s %s at %s"
                      .formatted(
                          row.get("at").asText(),
                          row.get("reason").asText(),
                          row.at("/tuple/id"),
                          row.get("rowtime")))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  void aRunningJobIsAskedForThePartnerThatCameLateOrMatchedAnother() {
    try (Job job = new Job(folder)) {
      join(job, 0, 20);
      events.add("a", -1, 100).add("b", -1, 101, 130).add("b", 1, 135).watermark(115);
      job.start();
      job.cli.awaitWatermark(115);
      events.add("a", 1, 110).watermark(200);
      job.cli.awaitWatermark(200);

      job.cli
          .ask("TRUE", 0, 150)
          .has("J.left", "complete", 2)
          .showsAt(
              "J.left",
              "/samples/0/nearest_miss/kind",
              "late",
              "/samples/1/nearest_miss/reason",
              "paired",
              "/samples/1/nearest_miss/rowtime",
              135);
    }
  }

  @ParameterizedTest(name = "restored with Erebus: {0}")
  @ValueSource(booleans = {true, false})
  void aMatchIsRememberedAcrossASavepoint(boolean isEnabled) {
    String savepoint;
    try (Job job = new Job(folder)) {
      Queue<String> pairs = join(job, 0, 100);
      events.add("a", -1, 10).add("b", -1, 11).add("a", 1, 20);
      job.submit();
      Await.until("they are joined", () -> pairs.contains("10 20"));
      savepoint = job.stopWithSavepoint();
    }
    try (Job job = new Job(folder, savepoint, "erebus.enabled=" + isEnabled)) {
      Queue<String> pairs = join(job, 0, 100);
      events.add("c", -1, 30).add("c", 1, 40).end();
      job.run();
      assertThat(pairs).containsExactly("30 40");
      if (isEnabled) {
        assertThat(job.cli.ids(job.cli.ask("TRUE", 0, 200).id(), "J.left")).containsExactly(11);
      }
    }
  }

  private Queue<String> join(Job job, long lower, long upper) {
    DataStream<Event> all = job.source(events);
    return job.sink(
        Joins.side(all, true)
            .keyBy(event -> event.key)
            .intervalJoin(Joins.side(all, false).keyBy(event -> event.key))
            .between(Duration.ofMillis(lower), Duration.ofMillis(upper))
            .process(new Ids())
            .name("J"));
  }

  /** Each watermark reaches the join before the next round starts, which fixes who is late. */
  private List<Arrival> play(Job job, Random random) {
    job.start();
    List<Arrival> arrivals = new ArrayList<>();
    long watermark = Long.MIN_VALUE;
    for (int id = 0; id < 900; id++) {
      long start = id / 300 * 400L;
      if (id > 0 && id % 300 == 0) {
        watermark = start;
        events.watermark(watermark);
        job.cli.awaitWatermark(watermark);
      }
      arrivals.add(
          new Arrival(
              new Event(id, "k" + random.nextInt(20), random.nextBoolean() ? -1 : 1),
              start + random.nextInt(-60, 450),
              watermark));
      events.emit(arrivals.get(id).event, arrivals.get(id).timestamp);
    }
    events.end();
    job.awaitEnd();
    return arrivals;
  }

  private static final class Ids extends ProcessJoinFunction<Event, Event, String> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event left, Event right, Context context, Collector<String> out) {
      out.collect(left.id + " " + right.id);
    }
  }
}
