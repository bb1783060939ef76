package dev.erebus.tests.standins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Shared;
import java.nio.file.Path;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Flink gives an operator because of its class still reaches it behind a stand-in. */
class StandInsTest {
  @TempDir Path folder;

  @Test
  void theChangelogBackendTrimsItsLogAndTheFunctionIsWatched() {
    try (Job job =
        new Job(
            folder,
            "state.changelog.enabled=true",
            "state.changelog.periodic-materialize.interval=50ms",
            "execution.checkpointing.interval=1h")) {
      Remembering function = new Remembering();
      Events events = new Events().kept(1, 2, 3);
      Queue<String> results =
          job.sink(job.source(events).keyBy(event -> event.key).process(function).name("P"));
      job.start();
      Await.until("the state has been changed", () -> results.size() == 3);

      Await.until(
          "the log is empty",
          () -> {
            job.checkpoint();
            return function.isLogEmpty();
          });
      events.end();
      job.awaitEnd();

      job.cli.ask("--key", "a").shows("/by_key/0/saw/input", 3, "/by_key/0/emitted", 3);
    }
  }

  private static final class Remembering extends KeyedProcessFunction<String, Event, Event> {
    private static final long serialVersionUID = 1L;

    private final Shared<AtomicReference<ValueState<Integer>>> state =
        new Shared<>(new AtomicReference<>());

    @Override
    public void open(OpenContext context) {
      state.get().set(getRuntimeContext().getState(new ValueStateDescriptor<>("id", int.class)));
    }

    @Override
    public void processElement(Event event, Context context, Collector<Event> out)
        throws Exception {
      state.get().get().update(event.id);
      out.collect(event);
    }

    /** Flink has no metric for what the log holds in memory. */
    boolean isLogEmpty() {
      Object logger = field(state.get().get(), "changeLogger");
      Map<?, ?> byKeyGroup =
          (Map<?, ?>) field(field(logger, "stateChangelogWriter"), "changesByKeyGroup");
      return byKeyGroup.values().stream().allMatch(changes -> ((Map<?, ?>) changes).isEmpty());
    }

    private static Object field(Object owner, String name) {
      return Await.unchecked(() -> FieldUtils.readField(owner, name, true));
    }
  }

  @Test
  void anOperatorWithOneInputMayHearOfItsEndAsThoseWithTwoDo() {
    try (Job job = new Job(folder, "erebus.provenance=true")) {
      DataStream<Event> events = job.source(new Events().kept(5).end());
      Queue<String> results = job.sink(events.transform("T", events.getType(), new Closing()));
      job.run();

      assertThat(results).containsExactly("5,a,1", "1,end,0");
    }
  }

  private static final class Closing extends AbstractStreamOperator<Event>
      implements OneInputStreamOperator<Event, Event>, BoundedMultiInput {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(StreamRecord<Event> element) {
      output.collect(element);
    }

    @Override
    public void endInput(int input) {
      output.collect(new StreamRecord<>(new Event(input, "end", 0)));
    }
  }
}
