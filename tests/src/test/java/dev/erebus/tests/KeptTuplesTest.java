package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.TimestampedCollector;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A function with no key may give a tuple at another time than that at which it came. */
class KeptTuplesTest {
  @TempDir Path folder;

  @Test
  void timeRulesNothingOutUpstreamOfAFunctionThatKeepsOrRestampsTuples() {
    try (Job job = new Job(folder)) {
      Events events = new Events().kept(1).dropped(2).kept(50, 60);
      DataStream<Event> kept = Event.keepPositive(job.source(events));
      job.sink(kept.flatMap(new Previous()), "Previous");
      job.sink(kept.flatMap(new Pairs()), "Pairs");
      job.sink(kept.flatMap(KeptTuplesTest::later).returns(Event.class), "Later");
      job.sink(kept.flatMap(new Distinct()), "Distinct");
      events.end();
      job.run();

      for (String sink : List.of("Previous", "Pairs", "Later")) {
        job.cli.ask("id = 2", "--from", "40", "--of", sink).has("F", "complete", 1);
      }
      assertThat(job.cli.ask("id = 2", "--from", "40", "--of", "Distinct").count("F")).isZero();
      assertThat(job.cli.run("text", "ask", "id = 2", "--from", "40", "--of", "Pairs").out())
          .doesNotContain("upstream of Flink");
    }
  }

  private static void later(Event event, Collector<Event> out) {
    ((TimestampedCollector<Event>) out).setAbsoluteTimestamp(event.id + 40);
    out.collect(event);
  }

  private static final class Previous implements FlatMapFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    private transient Event previous;

    @Override
    public void flatMap(Event event, Collector<Event> out) {
      if (previous != null) {
        out.collect(previous);
      }
      previous = event;
    }
  }

  private static final class Pairs implements FlatMapFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final List<Event> waiting = new ArrayList<>();

    @Override
    public void flatMap(Event event, Collector<Event> out) {
      waiting.add(event);
      if (waiting.size() == 2) {
        waiting.forEach(out::collect);
        waiting.clear();
      }
    }
  }

  /** It remembers, but gives only the tuple in hand. */
  private static final class Distinct implements FlatMapFunction<Event, Event> {
    private static final long serialVersionUID = 1L;

    private final Set<Integer> seen = new HashSet<>();

    @Override
    public void flatMap(Event event, Collector<Event> out) {
      if (seen.add(event.id)) {
        out.collect(event);
      }
    }
  }
}
