package dev.erebus.tests.inference;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple1;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.functions.co.CoMapFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.evictors.CountEvictor;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** At every kind of operator, a false mapping is dropped and a true one stays. */
class LiveCheckTest {
  private static final TypeInformation<Event> EVENT = TypeInformation.of(Event.class);
  private static final OutputTag<Event> ASIDE = new OutputTag<>("aside", EVENT);
  private static final TumblingEventTimeWindows TENS =
      TumblingEventTimeWindows.of(Duration.ofMillis(10));

  @TempDir Path folder;
  private final List<DataStream<Event>> outputs = new ArrayList<>();

  /** What every function here gives: {@code id = id} is true of it, and {@code key = key} false. */
  private static Event loud(Event event) {
    return new Event(event.id, event.key.toUpperCase(), event.amount);
  }

  /** F drops the event 1, which would have had the key "A" at K. */
  private static DataStream<Event> kept(Job job) {
    Events events = new Events().add("a", 0, 1).add("a", -4, 2).add("a", 6, 3).add("a", 5, 4);
    return job.source(events.end()).filter(event -> event.amount != 0).name("F");
  }

  private void declare(Job job, DataStream<Event> output, String name, String side) {
    output.getTransformation().setName(name);
    outputs.add(output);
    job.erebus.mapping(name + side, "id", "id").mapping(name + side, "key", "key");
  }

  private List<String> refuted(Job job) {
    job.sink(outputs.stream().reduce(DataStream::union).orElseThrow());
    job.run();
    List<String> refuted = new ArrayList<>();
    job.cli
        .ask("TRUE")
        .json
        .required("refuted")
        .forEach(
            own ->
                refuted.add(
                    own.get("at").asText()
                        + (own.has("tag") ? "." + own.get("tag").asText() : "")
                        + " "
                        + own.get("attribute").asText()));
    return refuted;
  }

  @Test
  void functionsWithNoWindow() {
    try (Job job = new Job(folder)) {
      DataStream<Event> events = kept(job);
      KeyedStream<Event, String> keyed = events.keyBy(event -> event.key);
      declare(
          job,
          events.flatMap((Event e, Collector<Event> out) -> out.collect(loud(e)), EVENT),
          "Flat",
          "");
      SingleOutputStreamOperator<Event> split = events.process(new LoudAside());
      declare(job, split, "Split", "");
      outputs.add(split.getSideOutput(ASIDE));
      job.erebus.mapping("Split.aside", "id", "id").mapping("Split.aside", "key", "key");
      declare(job, keyed.process(new Sorter()), "Sorter", "");
      declare(job, keyed.reduce((one, other) -> loud(one)), "Rolling", "");
      declare(
          job,
          AsyncDataStream.unorderedWait(events, new LoudLater(), 1, TimeUnit.MINUTES),
          "Async",
          "");
      declare(job, events.connect(events).map(new LoudOrShifted()), "Co", ".left");

      assertThat(refuted(job))
          .containsExactlyInAnyOrder(
              "Flat key",
              "Split.aside key",
              "Sorter key",
              "Rolling key",
              "Async key",
              "Co.left key");
    }
  }

  @Test
  void windowsAndJoins() {
    try (Job job = new Job(folder)) {
      DataStream<Event> events = kept(job);
      KeyedStream<Event, String> keyed = events.keyBy(event -> event.key);
      declare(job, keyed.window(TENS).process(new LoudEach()), "Listed", "");
      declare(job, keyed.window(TENS).reduce((one, other) -> loud(other)), "Folded", "");
      declare(
          job,
          keyed
              .window(EventTimeSessionWindows.withGap(Duration.ofMillis(5)))
              .reduce((one, other) -> loud(one)),
          "Session",
          "");
      declare(
          job,
          keyed.window(TENS).evictor(CountEvictor.of(2)).process(new LoudEach()),
          "Evicted",
          "");
      DataStream<Event> left = Joins.side(events, true);
      DataStream<Event> right = Joins.side(events, false);
      JoinFunction<Event, Event, Event> join = (one, other) -> loud(other);
      declare(
          job,
          left.join(right).where(e -> e.key).equalTo(e -> e.key).window(TENS).apply(join, EVENT),
          "Join",
          ".right");
      declare(
          job,
          left.keyBy(event -> event.key)
              .intervalJoin(right.keyBy(event -> event.key))
              .between(Duration.ZERO, Duration.ofMillis(5))
              .process(new LoudRight()),
          "Interval",
          ".right");

      assertThat(refuted(job))
          .containsExactlyInAnyOrder(
              "Listed key",
              "Folded key",
              "Session key",
              "Evicted key",
              "Join.right key",
              "Interval.right key");
      job.cli.ask("key = 'A' AND id = 1").has("F", "complete", 1);
    }
  }

  @Test
  void boundsAndElements() {
    try (Job job = new Job(folder)) {
      DataStream<Event> events = kept(job);
      KeyedStream<Event, String> keyed = events.keyBy(event -> event.key);
      outputs.add(keyed.window(TENS).max("amount").name("Max"));
      job.erebus.mapping("Max", "amount", "at_least(amount)").mapping("Max", "id", "at_least(id)");
      outputs.add(
          events
              .map(
                  event -> Tuple1.<List<Integer>>of(new ArrayList<>(List.of(event.id, 9))),
                  Types.<Tuple1<List<Integer>>>TUPLE(Types.LIST(Types.INT)))
              .flatMap(
                  (Tuple1<List<Integer>> ids, Collector<Event> out) ->
                      ids.f0.forEach(id -> out.collect(new Event(id, "a", -id))),
                  EVENT)
              .name("Each"));
      job.erebus
          .mapping("Each", "id", "element_of(f0)")
          .mapping("Each", "amount", "element_of(f0)");

      assertThat(refuted(job)).containsExactlyInAnyOrder("Max id", "Each amount");
    }
  }

  @Test
  void aRefutedMappingOfASideOutputRulesNothingOut() {
    try (Job job = new Job(folder)) {
      outputs.add(kept(job).process(new LoudAside()).name("Split").getSideOutput(ASIDE));
      job.erebus.mapping("Split.aside", "key", "key");

      assertThat(refuted(job)).containsExactly("Split.aside key");
      job.cli.ask("key = 'A'").has("F", "complete", 1);
    }
  }

  private static final class LoudAside extends ProcessFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      out.collect(event);
      context.output(ASIDE, loud(event));
    }
  }

  /** Gives a key's tuples at the end, so that no output comes of the latest tuple alone. */
  private static final class Sorter extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;

    private ListState<Event> waiting() {
      return getRuntimeContext().getListState(new ListStateDescriptor<>("waiting", EVENT));
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      waiting().add(event);
      context.timerService().registerEventTimeTimer(100);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Event> out) throws Exception {
      waiting().get().forEach(event -> out.collect(loud(event)));
    }
  }

  private static final class LoudLater implements AsyncFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void asyncInvoke(Event event, ResultFuture<Event> result) {
      result.complete(List.of(loud(event)));
    }
  }

  /** What it gives for the right input owes nothing to the left, whose mapping of id is true. */
  private static final class LoudOrShifted implements CoMapFunction<Event, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public Event map1(Event event) {
      return loud(event);
    }

    @Override
    public Event map2(Event event) {
      return new Event(event.id + 100, event.key, event.amount);
    }
  }

  private static final class LoudEach
      extends ProcessWindowFunction<Event, Event, String, TimeWindow> {
    private static final long serialVersionUID = 1L;

    @Override
    public void process(String key, Context context, Iterable<Event> events, Collector<Event> out) {
      events.forEach(event -> out.collect(loud(event)));
    }
  }

  private static final class LoudRight extends ProcessJoinFunction<Event, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event left, Event right, Context context, Collector<Event> out) {
      out.collect(loud(right));
    }
  }
}
