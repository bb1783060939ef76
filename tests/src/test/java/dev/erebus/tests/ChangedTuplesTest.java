package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.FlatJoinFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A tuple is recorded as it came, whatever the user's code then does to it. */
class ChangedTuplesTest {
  private static final TypeInformation<Event> EVENT = TypeInformation.of(Event.class);
  private static final OutputTag<Event> ASIDE = new OutputTag<>("aside", EVENT);
  private static final TumblingEventTimeWindows TENS =
      TumblingEventTimeWindows.of(Duration.ofMillis(10));

  @TempDir Path folder;

  private static void spoil(Event event) {
    Optional.of(event).ifPresent(own -> own.key = own.key + "!");
    event.amount *= 100;
  }

  /** The tuples that a question about a sink finds at an input, as {@link Event} prints them. */
  private static List<String> found(Job job, String predicate, String sink, String input) {
    return found(job, job.cli.ask(predicate, "--of", sink), input);
  }

  private static List<String> found(Job job, Answer answer, String input) {
    return job.cli.rows(answer.id()).stream()
        .filter(row -> row.required("at").asText().equals(input))
        .map(row -> row.required("tuple"))
        .map(tuple -> tuple.get("id") + "," + tuple.get("key").asText() + "," + tuple.get("amount"))
        .sorted()
        .toList();
  }

  @Test
  void byFunctionsOfOneTuple() {
    try (Job job = new Job(folder)) {
      DataStream<Event> events = job.source(new Events().add("a", 3, 1).add("b", 7, 2).end());
      job.sink(
          events
              .filter(
                  event -> {
                    spoil(event);
                    return event.amount > 500;
                  })
              .name("F"),
          "Kept");
      job.sink(
          events
              .flatMap(
                  (Event event, Collector<Event> out) -> {
                    event.amount *= 100;
                    if (event.id == 2) {
                      out.collect(event);
                    }
                  },
                  EVENT)
              .name("Cents"),
          "Paid");
      job.sink(events.keyBy(event -> event.id).process(new SpoilingByKey()).name("P"), "Keyed");
      job.run();

      assertThat(found(job, "TRUE", "Kept", "F")).containsExactly("1,a,3");
      assertThat(found(job, "amount = 300", "Paid", "Cents")).containsExactly("1,a,3");
      assertThat(found(job, job.cli.ask("--key", "1"), "P")).containsExactly("1,a,3");
    }
  }

  @Test
  void byAChainedOperatorUnderObjectReuse() {
    try (Job job = new Job(folder, "pipeline.object-reuse=true")) {
      SingleOutputStreamOperator<Event> split =
          job.source(new Events().add("a", 3, 1).end()).process(new AllAside()).name("Split");
      job.sink(split);
      job.sink(
          split
              .getSideOutput(ASIDE)
              .map(
                  event -> {
                    spoil(event);
                    return event;
                  }),
          "Aside");
      job.run();

      assertThat(found(job, "amount = 3", "K", "Split")).containsExactly("1,a,3");
    }
  }

  @Test
  void byAFunctionThatHasThrownToOneThatWentOn() {
    try (Job job = new Job(folder)) {
      job.sink(
          job.source(new Events().add("a", 3, 1, 2, 3).end())
              .flatMap(
                  (Event event, Collector<Event> out) -> {
                    try {
                      out.collect(event);
                    } catch (RuntimeException e) {
                      // The task goes on with the next tuple.
                    }
                  },
                  EVENT)
              .filter(
                  event -> {
                    spoil(event);
                    return 1 / (event.id - 2) > 1;
                  })
              .name("F"));
      job.run();

      assertThat(found(job, "TRUE", "K", "F"))
          .containsOnlyOnce("1,a,3", "3,a,3")
          .allMatch(tuple -> tuple.endsWith(",a,3"));
    }
  }

  @Test
  void byWindowFunctions() {
    Events script = new Events().add("a", 3, 1, 2).watermark(9).add("b", 5, 7);
    try (Job job = new Job(folder)) {
      DataStream<Event> events = job.source(script.end());
      job.sink(events.keyBy(e -> e.key).window(TENS).process(new SpoilingAll()).name("W"), "All");
      job.sink(
          events
              .keyBy(event -> event.key)
              .window(TENS)
              .reduce(Event::plus, new SpoilingAll())
              .name("R"),
          "Reduced");
      job.sink(
          events
              .keyBy(event -> 0)
              .window(SlidingEventTimeWindows.of(Duration.ofMillis(10), Duration.ofMillis(5)))
              .aggregate(new SpoilingCount())
              .name("Partly"),
          "Counts");
      job.run();

      assertThat(found(job, "TRUE", "All", "W")).containsExactly("1,a,3", "2,a,3", "7,b,5");
      assertThat(found(job, "TRUE", "Reduced", "R")).containsExactly("1,a,6", "7,b,5");
      assertThat(found(job, "TRUE", "Counts", "Partly")).containsExactly("7,b,5");
    }
  }

  @Test
  void byJoinFunctions() {
    try (Job job = new Job(folder)) {
      DataStream<Event> events =
          job.source(new Events().add("a", -3, 1, 4).add("a", 5, 2, 3).end());
      DataStream<Event> left = Joins.side(events, true);
      DataStream<Event> right = Joins.side(events, false);
      FlatJoinFunction<Event, Event, Event> spoiling =
          (one, other, out) -> List.of(one, other).forEach(ChangedTuplesTest::spoil);
      DataStream<Event> windowed =
          left.join(right)
              .where(e -> e.key)
              .equalTo(e -> e.key)
              .window(TENS)
              .apply(spoiling, EVENT);
      windowed.getTransformation().setName("J");
      job.sink(windowed, "Windowed");
      job.sink(
          left.keyBy(event -> event.key)
              .intervalJoin(right.keyBy(event -> event.key))
              .between(Duration.ofMillis(-5), Duration.ofMillis(5))
              .process(new SpoilingPairs())
              .name("I"),
          "Interval");
      job.run();

      assertThat(found(job, "TRUE", "Windowed", "J.left")).containsExactly("1,a,-3", "4,a,-3");
      assertThat(found(job, "TRUE", "Windowed", "J.right")).containsExactly("2,a,5", "3,a,5");
      assertThat(found(job, "TRUE", "Interval", "I.left")).containsExactly("1,a,-3", "4,a,-3");
      assertThat(found(job, "TRUE", "Interval", "I.right")).containsExactly("2,a,5", "3,a,5");
    }
  }

  private static final class AllAside extends ProcessFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      if (event.id > 100) {
        out.collect(event);
      } else {
        context.output(ASIDE, event);
      }
    }
  }

  private static final class SpoilingByKey extends KeyedProcessFunction<Integer, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      spoil(event);
      if (event.id > 100) {
        out.collect(event);
      }
    }
  }

  private static final class SpoilingAll
      extends ProcessWindowFunction<Event, Event, String, TimeWindow> {
    private static final long serialVersionUID = 1L;

    @Override
    public void process(String key, Context context, Iterable<Event> events, Collector<Event> out) {
      events.forEach(ChangedTuplesTest::spoil);
    }
  }

  private static final class SpoilingCount implements AggregateFunction<Event, Long, Long> {
    private static final long serialVersionUID = 1L;

    @Override
    public Long createAccumulator() {
      return 0L;
    }

    @Override
    public Long add(Event event, Long count) {
      spoil(event);
      return count + 1;
    }

    @Override
    public Long getResult(Long count) {
      return count;
    }

    @Override
    public Long merge(Long one, Long other) {
      return one + other;
    }
  }

  private static final class SpoilingPairs extends ProcessJoinFunction<Event, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event left, Event right, Context context, Collector<Event> out) {
      spoil(left);
      spoil(right);
    }
  }
}
