package dev.erebus.tests.provenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Provenance through operators that keep something from one tuple to the next. */
class StateTest {
  @TempDir Path folder;
  private final Events events = new Events();

  @Test
  void aFilterOrFlatMapWithStateIsNotTakenToGoByOneTuple() {
    events.kept(10, 20).end();
    try (Job job = Lineage.job(folder)) {
      DataStream<Event> source = job.source(events);
      job.sink(source.keyBy(e -> e.key).filter(new AfterTheFirst()).name("Later"), "Repeats");
      job.sink(source.flatMap(new Delays()).name("Delay"), "Delayed");
      job.run();

      assertThat(Lineage.at(job.cli, "Repeats", "--of", "Repeats")).containsExactly("20,a,1 < 20");
      assertThat(Lineage.at(job.cli, "Repeats", "--of", "Repeats", "--without", "id = 10"))
          .containsExactly(
              "20,a,1 < 20 unknown (incomplete: Later may decide based on earlier records)");
      assertThat(Lineage.at(job.cli, "Delayed", "--of", "Delayed"))
          .containsExactly(
              "10 < 10 20 (a superset: Delay may use any record that it has received)");
    }
  }

  @Test
  void asyncCallsGoByTheirTimestamps() {
    events.kept(10).emit(new Event(11, "a", 1), 10).emit(new Event(20, "a", 1), 20).end();
    try (Job job = Lineage.job(folder)) {
      AsyncFunction<Event, Integer> call = (event, result) -> result.complete(List.of(event.id));
      DataStream<Event> source = job.source(events);
      job.sink(
          AsyncDataStream.orderedWait(source, call, 1, TimeUnit.MINUTES)
              .returns(Types.INT)
              .name("Call"));
      source.map(event -> event.key).name("Idle");
      job.run();

      String loose = " (a superset: Call may use any record that it has received)";
      assertThat(Lineage.at(job.cli, "K")).contains("11 < 10 11" + loose, "20 < 20" + loose);
      assertThat(Lineage.ends(job.cli, "id = 20"))
          .containsExactlyInAnyOrder("20: Call>K result" + loose, "20: Idle>Idle unread" + loose);
    }
  }

  @Test
  void aBroadcastTupleMayBeBehindTheResultsOfEveryKey() {
    Events rules = new Events().add("rule", 1, 5).watermark(5);
    events.watermark(5);
    try (Job job = Lineage.job(folder, "parallelism.default=2")) {
      job.sink(
          job.source(events)
              .keyBy(event -> event.key)
              .connect(
                  job.source(rules).broadcast(new MapStateDescriptor<>("r", Types.INT, Types.INT)))
              .process(new Ids())
              .name("P"));
      job.start();
      job.cli.awaitWatermark(5);
      events.add("a", 1, 10).add("b", 1, 20).end();
      rules.end();
      job.awaitEnd();

      String loose = " (a superset: P may use any record that it has received for the key)";
      assertThat(Lineage.at(job.cli, "K"))
          .containsExactlyInAnyOrder("10 < 10 5" + loose, "20 < 20 5" + loose);
    }
  }

  @Test
  void aTupleThatWaitsInANetworkBufferIsInFlight() {
    events.kept(10);
    try (Job job = Lineage.job(folder, "execution.buffer-timeout.interval=1h")) {
      job.sink(job.source(events).map(event -> event.id).name("M").rebalance());
      job.start();

      assertThat(Await.value(() -> Lineage.ends(job.cli, "TRUE"), ends -> !ends.isEmpty()))
          .containsExactly("10: M>K in_flight");
    }
  }

  private static final class AfterTheFirst extends RichFilterFunction<Event> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean filter(Event event) throws Exception {
      ValueState<Boolean> seen =
          getRuntimeContext().getState(new ValueStateDescriptor<>("seen", Types.BOOLEAN));
      boolean isRepeat = seen.value() != null;
      seen.update(true);
      return isRepeat;
    }
  }

  private static final class Delays
      implements FlatMapFunction<Event, Integer>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;
    private Integer held;

    @Override
    public void flatMap(Event event, Collector<Integer> out) {
      if (held != null) {
        out.collect(held);
      }
      held = event.id;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {}

    @Override
    public void initializeState(FunctionInitializationContext context) {}
  }

  private static final class Ids
      extends KeyedBroadcastProcessFunction<String, Event, Event, Integer> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Event event, ReadOnlyContext context, Collector<Integer> out) {
      out.collect(event.id);
    }

    @Override
    public void processBroadcastElement(Event rule, Context context, Collector<Integer> out) {}
  }
}
