package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import java.nio.file.Path;
import java.util.Queue;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a keyed function gives is put down to the right key, wherever it goes. */
class KeyedOutputTest {
  private static final OutputTag<Integer> ASIDE = new OutputTag<>("ids", Types.INT);

  @TempDir Path folder;
  private final Events events = new Events();

  @Test
  void outputWhileVisitingKeysBelongsToEach() {
    try (Job job = new Job(folder)) {
      DataStream<Event> all = job.source(events);
      Queue<String> released =
          job.sink(
              Joins.side(all, true)
                  .keyBy(event -> event.key)
                  .connect(
                      Joins.side(all, false)
                          .broadcast(new MapStateDescriptor<>("unused", Types.INT, Types.INT)))
                  .process(new Release())
                  .name("P"));
      events.add("a", -1, 1).add("b", -1, 2).add("c", -2, 3).watermark(5);
      job.start();
      job.cli.awaitWatermark(5);
      events.add("any", 1, 10).end();
      job.awaitEnd();

      assertThat(released).containsExactlyInAnyOrder("1", "2", "10", "10");
      job.cli.ask("--key", "a").hasVerdict("met").shows("/by_key/0/emitted", 1);
      job.cli.ask("--key", "b").hasVerdict("met").shows("/by_key/0/emitted", 1);
      job.cli.ask("--key", "c").hasVerdict("missing").shows("/by_key/0/emitted", 0);
      job.cli.ask("--key", "c", "--of", "K").hasVerdict("missing");
    }
  }

  @Test
  void sideOutputsAreCountedByKey() {
    try (Job job = new Job(folder)) {
      job.sink(
          job.source(events)
              .keyBy(event -> event.key)
              .process(new Aside())
              .name("P")
              .getSideOutput(ASIDE));
      events.add("a", 1, 1, 2).add("b", 1, 3).end();
      job.run();

      job.cli
          .ask("--key", "a")
          .shows("/by_key/0/saw/input", 2, "/by_key/0/emitted", 0, "/by_key/0/aside", 2);
      assertThat(job.cli.run("text", "ask", "--key", "a").out())
          .contains("received 2, emitted 0, sent 2 to side outputs", "to the side output ids");
    }
  }

  /** Gives a broadcast's id before and after the waiting events that it releases. */
  private static final class Release
      extends KeyedBroadcastProcessFunction<String, Event, Event, Integer> {
    private static final long serialVersionUID = 1L;

    private final ValueStateDescriptor<Event> waiting =
        new ValueStateDescriptor<>("waiting", Event.class);

    @Override
    public void processElement(Event event, ReadOnlyContext context, Collector<Integer> out)
        throws Exception {
      getRuntimeContext().getState(waiting).update(event);
    }

    @Override
    public void processBroadcastElement(Event event, Context context, Collector<Integer> out)
        throws Exception {
      out.collect(event.id);
      context.applyToKeyedState(
          waiting,
          (String key, ValueState<Event> state) -> {
            if (state.value().amount == -event.amount) {
              out.collect(state.value().id);
            }
          });
      out.collect(event.id);
    }
  }

  private static final class Aside extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, Context context, Collector<Event> out) {
      context.output(ASIDE, event.id);
    }
  }
}
