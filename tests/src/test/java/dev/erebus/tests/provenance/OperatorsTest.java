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
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatJoinFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.co.CoMapFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingProcessingTimeWindows;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Provenance through each kind of operator. One job holds several, each with its own sink. */
class OperatorsTest {
  private static final Duration TENTH = Duration.ofMillis(100);
  private static final TypeInformation<Event> EVENT = TypeInformation.of(Event.class);

  @TempDir Path folder;
  private final Events events = new Events();

  @Test
  void mapsFlatMapsSideOutputsAndUnions() {
    events.add("a", 1, 10).add("b", 2, 20, 20).add("c", 0, 30).add("d", 1, 40).end();
    try (Job job = Lineage.job(folder)) {
      DataStream<Event> source = job.source(events);
      job.sink(source.map(event -> event.key = event.key + "!").name("Changes"), "Changed");
      job.sink(source.flatMap(OperatorsTest::repeat, Types.INT).name("Repeat"), "Repeated");
      OutputTag<String> keys = new OutputTag<>("keys", Types.STRING);
      job.sink(source.process(new KeysAside(keys)).name("Aside").getSideOutput(keys), "Keys");
      DataStream<Event> renamed = source.map(e -> new Event(e.id + 1, "new", 0)).name("Rename");
      job.sink(Event.keepPositive(source).union(renamed), "United");
      job.run();

      assertThat(Lineage.at(job.cli, "Changed", "--of", "Changed"))
          .containsExactly("a! < 10", "b! < 20 20", "b! < 20 20", "c! < 30", "d! < 40");
      assertThat(Lineage.at(job.cli, "Repeated", "--of", "Repeated"))
          .containsOnly("0 < 10", "0 < 20 20", "1 < 20 20", "0 < 40");
      assertThat(Lineage.at(job.cli, "Repeat", "--of", "Repeated")).containsExactly("30,c,0 < 30");
      assertThat(Lineage.at(job.cli, "Keys", "--of", "Keys")).contains("a < 10", "c < 30");
      assertThat(Lineage.at(job.cli, "United", "--of", "United"))
          .contains("10,a,1 < 10", "11,new,0 < 10", "31,new,0 < 30");
      assertThat(Lineage.ends(job.cli, "id = 30"))
          .containsExactlyInAnyOrder(
              "30: Changes>Changed result",
              "30: Repeat no_output",
              "30: Aside>Keys result",
              "30: F filtered",
              "30: Rename>United result");
    }
  }

  @Test
  void windowsOfEveryKind() {
    events.add("a", 1, 10, 50).add("b", 1, 20).watermark(99).add("a", 1, 60).watermark(199);
    events.add("a", 1, 70, 400, 420).end();
    try (Job job = Lineage.job(folder, "parallelism.default=2")) {
      var keyed = job.source(events).keyBy(event -> event.key);
      OutputTag<Event> late = new OutputTag<>("late", EVENT);
      var tumbling =
          keyed
              .window(TumblingEventTimeWindows.of(TENTH))
              .allowedLateness(TENTH)
              .sideOutputLateData(late)
              .reduce(Event::plus)
              .name("W");
      job.sink(tumbling, "Tumbling");
      job.sink(tumbling.getSideOutput(late), "Late");
      job.sink(
          keyed.window(EventTimeSessionWindows.withGap(Duration.ofMillis(35))).reduce(Event::plus),
          "Sessions");
      job.sink(keyed.countWindow(2).reduce(Event::plus), "Counted");
      job.sink(keyed.countWindow(2, 2).reduce(Event::plus).name("Evicts"), "Evicted");
      job.sink(
          keyed.window(TumblingEventTimeWindows.of(TENTH)).maxBy("id").name("Max"), "Greatest");
      job.sink(keyed.reduce(Event::plus), "Rolling");
      job.run();

      assertThat(Lineage.at(job.cli, "Tumbling", "--of", "Tumbling"))
          .containsExactlyInAnyOrder(
              "10,a,2 < 10 50", "20,b,1 < 20", "10,a,3 < 10 50 60", "400,a,2 < 400 420");
      assertThat(Lineage.at(job.cli, "Late", "--of", "Late")).containsExactly("70,a,1 < 70");
      assertThat(Lineage.at(job.cli, "Sessions", "--of", "Sessions"))
          .containsExactlyInAnyOrder(
              "10,a,1 < 10", "50,a,1 < 50", "20,b,1 < 20", "400,a,2 < 400 420");
      assertThat(Lineage.at(job.cli, "Counted", "--of", "Counted"))
          .containsExactly("10,a,2 < 10 50", "60,a,2 < 60 70", "400,a,2 < 400 420");
      assertThat(Lineage.at(job.cli, "Evicted", "--of", "Evicted"))
          .contains(
              "60,a,2 < 10 50 60 70 (a superset: Evicts may use any record that it has received for"
                  + " the key)");
      assertThat(Lineage.at(job.cli, "Max", "--of", "Greatest"))
          .contains("10,a,1 < 10", "400,a,1 < 400");
      assertThat(Lineage.at(job.cli, "Rolling", "--of", "Rolling"))
          .contains("10,a,1 < 10", "20,b,1 < 20", "10,a,4 < 10 50 60 70");
      assertThat(Lineage.at(job.cli, "Tumbling", "--of", "Tumbling", "--without", "id IN (20, 60)"))
          .containsExactlyInAnyOrder(
              "10,a,2 < 10 50 derivable",
              "20,b,1 < 20 vanishes",
              "10,a,3 < 10 50 60 changes",
              "400,a,2 < 400 420 derivable");
    }
  }

  @Test
  void joinsGiveTheVeryPair() {
    events
        .add("a", -1, 10, 20)
        .add("a", 1, 30, 40)
        .add("b", 1, 50)
        .emit(new Event(11, "a", -1), 10);
    events.add("a", 1, 35).end();
    try (Job job = Lineage.job(folder)) {
      DataStream<Event> source = job.source(events);
      DataStream<Event> left = Joins.side(source, true);
      DataStream<Event> right = Joins.side(source, false);
      var windowed = left.join(right).where(e -> e.key).equalTo(e -> e.key);
      FlatJoinFunction<Event, Event, String> someTwice =
          (l, r, out) ->
              IntStream.range(0, r.id == 40 ? 2 : r.id == 30 ? 0 : 1)
                  .forEach(n -> out.collect(l.id + "+" + r.id));
      job.sink(
          windowed.window(TumblingEventTimeWindows.of(TENTH)).apply(someTwice, Types.STRING),
          "Flat");
      DataStream<String> sessions =
          windowed.window(EventTimeSessionWindows.withGap(TENTH)).apply(someTwice, Types.STRING);
      sessions.getTransformation().setName("J");
      job.sink(sessions, "Sessions");
      job.sink(
          left.keyBy(e -> e.key)
              .intervalJoin(right.keyBy(e -> e.key))
              .between(Duration.ZERO, Duration.ofMillis(25))
              .process(new Pairs()),
          "Interval");
      job.run();

      assertThat(Lineage.at(job.cli, "Flat", "--of", "Flat"))
          .hasSize(9)
          .allSatisfy(OperatorsTest::isFromItsPair);
      assertThat(Lineage.at(job.cli, "Interval", "--of", "Interval"))
          .hasSize(7)
          .allSatisfy(OperatorsTest::isFromItsPair);
      assertThat(Lineage.at(job.cli, "Sessions", "--of", "Sessions"))
          .contains(
              "10+40 < 10 11 20 30 35 40 (a superset: Erebus cannot tell which pair J emitted"
                  + " it for)");
    }
  }

  @Test
  void functionsWithStateGiveASuperset() {
    events.add("a", 1, 10).add("b", 1, 20).add("a", 5, 30).add("a", 1, 40).end();
    try (Job job = Lineage.job(folder)) {
      DataStream<Event> source = job.source(events);
      job.sink(source.keyBy(event -> event.key).process(new Large()).name("P"));
      DataStream<Event> none = source.filter(event -> false).name("None");
      job.sink(source.connect(none).map(new Ids()).name("Co"), "Connected");
      job.run();

      String keyed = " (a superset: P may use any record that it has received for the key)";
      assertThat(Lineage.at(job.cli, "K", "--of", "K")).containsExactly("30 < 10 30" + keyed);
      assertThat(Lineage.at(job.cli, "K", "--of", "K", "--without", "id = 10"))
          .containsExactly("30 < 10 30 unknown" + keyed);
      assertThat(Lineage.at(job.cli, "K", "--of", "K", "--without", "id > 30"))
          .containsExactly("30 < 10 30 derivable" + keyed);
      assertThat(Lineage.at(job.cli, "Connected", "--of", "Connected"))
          .contains("20 < 10 20 (a superset: Co may use any record that it has received)");
      assertThat(Lineage.ends(job.cli, "id = 40")).anyMatch(end -> end.startsWith("40: P held"));
    }
  }

  @Test
  void timestampsMayBeAssignedOnTheWay() {
    Script<Event> unstamped = new Script<>(EVENT);
    IntStream.of(10, 20, 110).forEach(id -> unstamped.emit(new Event(id, "a", 1), Long.MIN_VALUE));
    try (Job job = Lineage.job(folder)) {
      job.sink(
          job.source(unstamped.end())
              .map(event -> new Event(event.id, "b", 2))
              .name("M")
              .assignTimestampsAndWatermarks(
                  WatermarkStrategy.<Event>forMonotonousTimestamps()
                      .withTimestampAssigner((e, t) -> e.id))
              .name("T")
              .windowAll(TumblingEventTimeWindows.of(TENTH))
              .reduce(Event::plus)
              .name("W"));
      job.run();

      assertThat(Lineage.at(job.cli, "K")).containsExactly("10,b,4 < 10 20", "110,b,2 < 110");
      assertThat(Lineage.ends(job.cli, "id = 20")).containsExactly("20: M>T>W>K result");
    }
  }

  @Test
  void aJobWithNoEventTime() {
    Script<Event> unstamped = new Script<>(EVENT);
    IntStream.of(1, 2).forEach(id -> unstamped.emit(new Event(id, "k" + id, 1), Long.MIN_VALUE));
    try (Job job = Lineage.job(folder)) {
      Queue<String> results =
          job.sink(
              job.source(unstamped)
                  .map(event -> new Event(event.id, event.key, 7))
                  .name("M")
                  .keyBy(event -> event.key)
                  .window(TumblingProcessingTimeWindows.of(TENTH))
                  .reduce(Event::plus)
                  .name("W"));
      job.start();
      Await.until("both windows have fired", () -> results.size() == 2);
      unstamped.end();
      job.awaitEnd();

      assertThat(Lineage.at(job.cli, "K")).containsExactlyInAnyOrder("1,k1,7 < 1", "2,k2,7 < 2");
      assertThat(Lineage.ends(job.cli, "id = 2")).containsExactly("2: M>W>K result");
    }
  }

  private static void isFromItsPair(String line) {
    String[] pair = line.split(" ")[0].split("\\+");
    assertThat(line).isEqualTo(pair[0] + "+" + pair[1] + " < " + pair[0] + " " + pair[1]);
  }

  private static void repeat(Event event, Collector<Integer> out) {
    IntStream.range(0, event.amount).forEach(out::collect);
  }

  private static final class KeysAside extends ProcessFunction<Event, Event> {
    private static final long serialVersionUID = 1L;
    private final OutputTag<String> tag;

    KeysAside(OutputTag<String> tag) {
      this.tag = tag;
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      context.output(tag, event.key);
    }
  }

  static final class Pairs extends ProcessJoinFunction<Event, Event, String> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event left, Event right, Context context, Collector<String> out) {
      out.collect(left.id + "+" + right.id);
    }
  }

  private static final class Large extends KeyedProcessFunction<String, Event, Integer> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Integer> out) {
      if (event.amount > 1) {
        out.collect(event.id);
      }
    }
  }

  private static final class Ids implements CoMapFunction<Event, Event, Integer> {
    private static final long serialVersionUID = 1L;

    @Override
    public Integer map1(Event event) {
      return event.id;
    }

    @Override
    public Integer map2(Event event) {
      return event.id;
    }
  }
}
