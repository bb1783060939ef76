package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Joins;
import dev.erebus.tests.harness.Shared;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An interval join whose function treats each pair in its own way. */
class IntervalPairsTest {
  private static final OutputTag<String> UNEQUAL = new OutputTag<>("unequal", Types.STRING);

  @TempDir Path folder;
  private final Events events = new Events();

  @ParameterizedTest(name = "they come before their partner: {0}")
  @ValueSource(booleans = {true, false})
  void tuplesWithOneKeyAndTimestampAreToldApart(boolean comeFirst) {
    try (Job job = new Job(folder)) {
      Queue<String> pairs = job.sink(join(job, new Equal()));
      job.start();
      for (boolean isLeft : new boolean[] {comeFirst, !comeFirst}) {
        if (isLeft) {
          for (int id = 1; id <= 4; id++) {
            events.emit(new Event(id, "a", id % 2 == 0 ? -5 : -1), 10);
          }
        } else {
          events.add("a", 5, 12);
        }
        long watermark = isLeft == comeFirst ? 1 : 2;
        events.watermark(watermark);
        job.cli.awaitWatermark(watermark);
      }
      events.end();
      job.awaitEnd();

      assertThat(pairs).containsExactly("(2,12)", "(4,12)");
      Answer answer = job.cli.ask("TRUE").has("J.right", "complete", 0);
      assertThat(job.cli.ids(answer.id(), "J.left")).containsExactly(1, 3);
    }
  }

  @Test
  void eachOutputIsToldOfThePairsThatWentToTheOther() {
    try (Job job = new Job(folder)) {
      SingleOutputStreamOperator<Tuple2<Integer, Integer>> joined = join(job, new Equal());
      job.sink(joined);
      job.sink(joined.getSideOutput(UNEQUAL), "Review");
      events.add("a", -1, 10).add("a", 5, 12).add("b", -5, 11).add("b", 5, 13).end();
      job.run();

      Answer main =
          job.cli
              .ask("TRUE", "--of", "K")
              .showsAt("J.left", "/reasons/diverted", 1, "/samples/0/went_to/0", "unequal");
      assertThat(job.cli.ids(main.id(), "J.left")).containsExactly(10);
      assertThat(job.cli.ids(main.id(), "J.right")).containsExactly(12);
      Answer aside = job.cli.ask("TRUE", "--of", "Review");
      assertThat(job.cli.ids(aside.id(), "J.left")).containsExactly(11);
      assertThat(job.cli.ids(aside.id(), "J.right")).containsExactly(13);
    }
  }

  @Test
  void aSilentPairOfTuplesThatMatchOthersIsNotRuledOut() {
    try (Job job = new Job(folder)) {
      job.sink(join(job, new Equal()));
      events.add("a", -1, 10).add("a", -2, 11).add("a", 1, 12).add("a", 2, 13).end();
      job.run();

      Answer answer = job.cli.ask("f0 = 10 AND f1 = 13").hasVerdict("missing");
      assertThat(answer.unwatched()).containsExactly("J");
      assertThat(job.cli.run("text", "show", answer.id()).out())
          .containsPattern("Not known +J.left, J.right")
          .doesNotContainPattern("Ruled out.*J\\.");
    }
  }

  @Test
  void theFunctionKeepsItsStateAndItsLifeCycle() {
    Shared<Queue<String>> calls = new Shared<>(new ConcurrentLinkedQueue<>());
    String savepoint;
    try (Job job = new Job(folder)) {
      Queue<String> counts = job.sink(join(job, new Counting(calls)));
      events.add("a", -1, 10).add("a", 1, 12);
      job.submit();
      Await.until("they are joined", () -> counts.contains("1"));
      savepoint = job.stopWithSavepoint();
    }
    assertThat(calls.get()).containsExactly("open 0", "complete", "close");
    try (Job job = new Job(folder, savepoint)) {
      Queue<String> counts = job.sink(join(job, new Counting(calls)));
      events.add("a", 1, 13).end();
      job.run();
      assertThat(counts).containsExactly("2");
    }
  }

  private <T> SingleOutputStreamOperator<T> join(
      Job job, ProcessJoinFunction<Event, Event, T> function) {
    DataStream<Event> all = job.source(events);
    return Joins.side(all, true)
        .keyBy(event -> event.key)
        .intervalJoin(Joins.side(all, false).keyBy(event -> event.key))
        .between(Duration.ofMillis(-5), Duration.ofMillis(5))
        .process(function)
        .name("J");
  }

  private static final class Equal
      extends ProcessJoinFunction<Event, Event, Tuple2<Integer, Integer>> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(
        Event left, Event right, Context context, Collector<Tuple2<Integer, Integer>> out) {
      if (left.amount == -right.amount) {
        out.collect(Tuple2.of(left.id, right.id));
      } else {
        context.output(UNEQUAL, left.id + " " + right.id);
      }
    }
  }

  private static final class Counting extends ProcessJoinFunction<Event, Event, Integer>
      implements CheckpointedFunction, CheckpointListener {
    private static final long serialVersionUID = 1L;

    private final Shared<Queue<String>> calls;
    private transient ListState<Integer> state;
    private int count;

    Counting(Shared<Queue<String>> calls) {
      this.calls = calls;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context.getOperatorStateStore().getListState(new ListStateDescriptor<>("n", Types.INT));
      state.get().forEach(restored -> count += restored);
    }

    @Override
    public void open(OpenContext context) {
      calls.get().add("open " + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
    }

    @Override
    public void processElement(Event left, Event right, Context context, Collector<Integer> out) {
      out.collect(++count);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(List.of(count));
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
      calls.get().add("complete");
    }

    @Override
    public void close() {
      calls.get().add("close");
    }
  }
}
