package dev.erebus.tests.provenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import dev.erebus.tests.harness.Script;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Queue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the records cannot tell, an answer says so, and provenance changes nothing else. */
class HonestyTest {
  private static final Duration TENTH = Duration.ofMillis(100);

  @TempDir Path folder;
  private final Events events = new Events();

  @Test
  void equalTuplesThatFareDifferentlyAreASuperset() {
    events.emit(new Event(1, "a", 1), 10).watermark(99).emit(new Event(2, "a", 1), 10).end();
    try (Job job = Lineage.job(folder)) {
      var equal = job.source(events).map(e -> new Event(0, "a", 1)).name("M").keyBy(e -> e.key);
      job.sink(
          equal.window(TumblingEventTimeWindows.of(TENTH)).reduce(Event::plus).name("W"), "Sum");
      job.sink(equal.reduce(Event::plus).name("R"), "Rolling");
      job.sink(equal.filter(new FirstOnly()).name("First"), "Firsts");
      job.run();

      String blurred = " (a superset: the records at %s cannot all be told apart)";
      assertThat(Lineage.at(job.cli, "Sum", "--of", "Sum", "--without", "id = 2"))
          .containsExactly("0,a,1 < 1 2 unknown" + blurred.formatted("W"));
      assertThat(Lineage.at(job.cli, "Rolling", "--of", "Rolling"))
          .contains("0,a,1 < 1 2" + blurred.formatted("R"));
      String notes = blurred.formatted("First") + blurred.formatted("R") + blurred.formatted("W");
      assertThat(Lineage.ends(job.cli, "id = 1"))
          .contains("1: M>First filtered" + notes, "1: M>First>Firsts result" + notes);
    }
  }

  @Test
  void aTupleLessBeforeACountWindowMayShiftIt() {
    events.add("a", 1, 10, 20, 30, 40, 50).end();
    try (Job job = Lineage.job(folder)) {
      job.sink(job.source(events).keyBy(e -> e.key).countWindow(2).reduce(Event::plus).name("W"));
      job.run();

      assertThat(Lineage.at(job.cli, "K", "--without", "id = 10"))
          .containsExactly("10,a,2 < 10 20 changes", "30,a,2 < 30 40 unknown");
      assertThat(Lineage.at(job.cli, "K", "--without", "id = 50"))
          .containsExactly("10,a,2 < 10 20 derivable", "30,a,2 < 30 40 derivable");
      assertThat(Lineage.ends(job.cli, "id > 30")).containsExactly("40: W>K result", "50: W open");
    }
  }

  @Test
  void aFilterThatIsNotWatchedMayHaveDroppedAnEqualTuple() {
    Events others = new Events();
    others.emit(new Event(2, "a", 1), 10).end();
    events.emit(new Event(1, "a", 1), 10).end();
    try (Job job = Lineage.job(folder)) {
      job.erebus.watchOnly("Watched");
      var kept = job.source(events).map(e -> e.key).name("M").filter(key -> true).name("Watched");
      var dropped = job.source(others).map(e -> e.key).name("N").filter(key -> false).name("Never");
      job.sink(kept.union(dropped));
      job.sink(job.source(new Script<>(Types.STRING).emit("a", 10).end()).union(dropped), "Bare");
      job.run();

      String doubt = " (a superset: Never may have dropped an equal record without recording it)";
      assertThat(Lineage.at(job.cli, "K", "--of", "K")).containsExactly("a < 1 2" + doubt);
      // The third source's tuple has no id to show.
      assertThat(Lineage.at(job.cli, "Bare", "--of", "Bare")).containsExactly("a < 2 " + doubt);
    }
  }

  @Test
  void aLateTupleIsNotSaidToBeInAWindowThatGaveNothing() {
    events.kept(10, 20).watermark(99).kept(30).end();
    try (Job job = Lineage.job(folder)) {
      job.sink(
          job.source(events)
              .keyBy(event -> event.key)
              .window(TumblingEventTimeWindows.of(TENTH))
              .reduce(Event::plus, new GivesNothing())
              .name("W"));
      job.run();

      assertThat(Lineage.at(job.cli, "W"))
          .contains(
              "10,a,2 < 10 20 30 (a superset: W does not record when it received this record)");
    }
  }

  @Test
  void aMatchInTheNextWindowIsNoPartner() {
    events.add("b", -1, 50, 150).add("b", 1, 190).end();
    try (Job job = Lineage.job(folder)) {
      DataStream<Event> source = job.source(events);
      job.sink(Joins.byKey(source, TumblingEventTimeWindows.of(TENTH), 500), "Windowed");
      job.run();

      assertThat(Lineage.ends(job.cli, "id = 50")).contains("50: L>J.left unmatched");
    }
  }

  @Test
  void anIntervalJoinForgetsWhatItHasCleared() {
    Events lefts = new Events().watermark(10);
    events.emit(new Event(1, "a", 1), 10).watermark(10);
    try (Job job = Lineage.job(folder)) {
      job.sink(
          job.source(lefts)
              .keyBy(e -> e.key)
              .intervalJoin(job.source(events).keyBy(e -> e.key))
              .between(Duration.ZERO, TENTH)
              .process(new OperatorsTest.Pairs())
              .name("J"));
      job.start();
      job.cli.awaitWatermark(10);
      events.emit(new Event(2, "a", 1), 10);
      Await.until(
          "it waits",
          () -> job.cli.run("json", "trace", "S#2", "id = 2").json().get("count").asInt() == 1);
      lefts.emit(new Event(3, "a", 1), 10).end();
      events.end();
      job.awaitEnd();

      assertThat(Lineage.at(job.cli, "K")).containsExactly("3+2 < 3 2");
    }
  }

  @Test
  void evictedLinksLeaveOrdinaryAnswersWholeAndALongKeyIsFollowed() {
    Script<Event> unstamped = new Script<>(TypeInformation.of(Event.class));
    IntStream.range(0, 20_000).forEach(id -> unstamped.emit(new Event(id, "a", 1), Long.MIN_VALUE));
    try (Job job =
        Lineage.job(folder, "erebus.history.archive.enabled=false", "erebus.history.memory=16kb")) {
      job.sink(
          job.source(unstamped.end())
              .flatMap((Event event, Collector<Event> out) -> out.collect(event))
              .returns(Event.class)
              .name("Parse")
              .assignTimestampsAndWatermarks(
                  WatermarkStrategy.<Event>forMonotonousTimestamps()
                      .withTimestampAssigner((e, t) -> e.id))
              .keyBy(event -> event.key)
              .reduce(Event::plus)
              .name("R")
              .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(2)))
              .reduce((first, next) -> next));
      job.run();

      job.cli.ask("amount < 0", 0, 20_000).hasVerdict("missing").has("Parse", "complete", 0);
      assertThat(Lineage.at(job.cli, "K"))
          .hasSize(10)
          .allMatch(line -> line.contains("history ran out"));
      assertThat(job.cli.run("text", "trace", "S", "id = 19999", "--from", "50000").out())
          .contains("a superset: some may not match");
    }
  }

  @Test
  void anOperatorThatSetsItsOwnKeyIsLeftAlone() {
    events.kept(7).end();
    try (Job job = Lineage.job(folder)) {
      Queue<String> results =
          job.sink(job.source(events).transform("Own", Types.INT, new OwnKey()));
      job.run();

      assertThat(results).containsExactly("7");
      assertThat(Lineage.at(job.cli, "K"))
          .containsExactly("7 < (incomplete: Own does not record what it receives and emits)");
    }
  }

  private static final class GivesNothing
      implements WindowFunction<Event, Event, String, TimeWindow> {
    private static final long serialVersionUID = 1L;

    @Override
    public void apply(String key, TimeWindow window, Iterable<Event> sums, Collector<Event> out) {
      sums.forEach(sum -> Stream.of(sum).filter(event -> event.amount > 9).forEach(out::collect));
    }
  }

  private static final class FirstOnly extends RichFilterFunction<Event> {
    private static final long serialVersionUID = 1L;
    private boolean hasPassedOne;

    @Override
    public boolean filter(Event event) {
      boolean isFirst = !hasPassedOne;
      hasPassedOne = true;
      return isFirst;
    }
  }

  private static final class OwnKey extends AbstractStreamOperator<Integer>
      implements OneInputStreamOperator<Event, Integer> {
    private static final long serialVersionUID = 1L;
    private int key;

    @Override
    @SuppressWarnings("rawtypes") // As Flink declares it.
    public void setKeyContextElement1(StreamRecord element) {
      key = ((Event) element.getValue()).id;
    }

    @Override
    public void processElement(StreamRecord<Event> element) {
      output.collect(element.replace(key));
    }
  }
}
