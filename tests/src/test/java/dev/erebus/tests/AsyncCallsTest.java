package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import dev.erebus.tests.harness.Shared;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.async.AsyncFunction;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.functions.async.RichAsyncFunction;
import org.apache.flink.streaming.util.retryable.AsyncRetryStrategies.FixedDelayRetryStrategyBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Asynchronous I/O: calls that give nothing, time out or never complete. */
class AsyncCallsTest {
  private static final long SOON = 300;
  private static final long NEVER = TimeUnit.HOURS.toMillis(1);
  private static final Step GIVE_UP = (event, result) -> result.complete(List.of());

  @TempDir Path folder;

  @ParameterizedTest(name = "ordered: {0}")
  @ValueSource(booleans = {true, false})
  void aCallThatGivesNothingIsToldFromOneThatTimesOut(boolean isOrdered) {
    try (Job job = new Job(folder)) {
      Events events = new Events().kept(1).dropped(2).add("hangs", 1, 3).kept(4);
      Queue<String> results = call(job, events, new Lookup(GIVE_UP), isOrdered, SOON);
      events.end();
      job.run();

      assertThat(results).containsExactly("1,a,1", "4,a,1");
      job.cli
          .ask("id = 2")
          .hasVerdict("missing")
          .has("Call", "complete", 1)
          .showsAt("Call", "/reasons", "{\"no_output\":1}");
      job.cli.ask("id = 3").hasVerdict("missing").showsAt("Call", "/reasons", "{\"timed_out\":1}");
      job.cli.ask("id = 4").hasVerdict("met").has("Call", "complete", 0);
      assertThat(job.cli.run("text", "ask", "id = 3").out()).contains("because the call timed out");
    }
  }

  @ParameterizedTest(name = "ordered: {0}")
  @ValueSource(booleans = {true, false})
  void aCallThatNeverCompletesIsNamedWithWhatItHoldsBack(boolean isOrdered) {
    try (Job job = new Job(folder)) {
      Events events = new Events().kept(1).add("hangs", 1, 2).kept(3).watermark(3).kept(4, 5);
      Queue<String> results = call(job, events, new Lookup(GIVE_UP), isOrdered, NEVER);
      job.start();

      awaitBlame(job, "id = 5")
          .shows("/waiting/held_by/operator", "Call", "/waiting/held_by/awaits/tuple/id", 2)
          .shows("/waiting/held_by/awaits/behind", isOrdered ? 3 : 2);
      assertThat(results).hasSize(isOrdered ? 1 : 2);
      assertThat(job.cli.run("text", "ask", "id = 5").out())
          .contains("subtask 0 of Call has had no answer", "id=2 key='hangs'", "later records");
      job.cancel();
      job.cli.ask("id = 5").hasVerdict("unknown");
    }
  }

  @Test
  void itIsNamedWhenTheQueueIsFullAndNoLongerOnceItIsAnswered() {
    try (Job job = new Job(folder)) {
      Shared<CompletableFuture<Void>> reply = new Shared<>(new CompletableFuture<>());
      Events events = new Events().add("hangs", 1, 0).kept(IntStream.range(1, 300).toArray());
      AsyncFunction<Event, Event> slow =
          new Lookup(
              GIVE_UP, (event, result) -> reply.get().thenRun(() -> result.complete(List.of())));
      Queue<String> results = call(job, events, slow, true, NEVER);
      job.start();

      awaitBlame(job, "id = 200")
          .shows("/waiting/held_by/awaits/tuple/id", 0, "/waiting/held_by/awaits/behind", 99);
      reply.get().complete(null);
      Await.until("the rest have come", () -> results.size() == 299);
      Await.verdict(() -> job.cli.ask("id = 0"), "missing", "waiting")
          .has("Call", "running", 1)
          .shows("/waiting", null);
    }
  }

  @Test
  void aTupleIsRecordedAsItCameWhileManyOthersPassIt() {
    try (Job job = new Job(folder)) {
      Events events = new Events().add("hangs", 1, 0).dropped(IntStream.range(1, 1000).toArray());
      Step spoil = (event, result) -> event.id = -1;
      call(job, events, new Lookup(GIVE_UP, spoil), false, 2000);
      events.end();
      job.run();

      job.cli.ask("id = 0").has("Call", "complete", 1).showsAt("Call", "/reasons/timed_out", 1);
      Answer all = job.cli.ask("TRUE").has("Call", "complete", 1000);
      assertThat(job.cli.ids(all.id(), "Call"))
          .isEqualTo(IntStream.range(0, 1000).boxed().toList());
    }
  }

  @Test
  void aCallHasTimedOutWhateverResultFollows() {
    try (Job job = new Job(folder)) {
      Step fallBack =
          (event, result) -> {
            if (event.id == 1) {
              result.complete(List.of(new Event(1, "fallback", 0)));
            } else {
              CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS)
                  .execute(() -> result.complete(List.of(new Event(2, "fallback", 0))));
            }
          };
      Events events = new Events().add("hangs", 1, 1, 2);
      Queue<String> results = call(job, events, new Lookup(fallBack), true, SOON);
      events.end();
      job.run();

      assertThat(results).containsExactly("1,fallback,0", "2,fallback,0");
      job.cli
          .ask("id = 1 AND amount = 1")
          .hasVerdict("missing")
          .showsAt("Call", "/reasons/timed_out", 1);
      job.cli.ask("id = 2").hasVerdict("met").showsAt("Call", "/reasons/timed_out", 1);
    }
  }

  @Test
  void aTimeoutThatFailsTheJobIsRecorded() {
    try (Job job = new Job(folder)) {
      call(job, new Events().add("hangs", 1, 7), new Lookup(null), true, SOON);
      assertThatThrownBy(job::run).hasStackTraceContaining("Async function call has timed out");

      job.cli
          .ask("id = 7")
          .hasVerdict("unknown")
          .shows("/failures/0/at/0", "Call")
          .showsAt("Call", "/reasons", "{\"timed_out\":1}");
    }
  }

  @Test
  void aCallThatFailsDidNotGiveNothing() {
    try (Job job = new Job(folder)) {
      Step fail =
          (event, result) -> result.completeExceptionally(new IllegalStateException("down"));
      call(job, new Events().add("hangs", 1, 7), new Lookup(GIVE_UP, fail), true, NEVER);
      assertThatThrownBy(job::run).hasStackTraceContaining("down");

      Answer answer = job.cli.ask("id = 7").hasVerdict("unknown").shows("/failures/0/at/0", "Call");
      assertThat(answer.count("Call")).isZero();
    }
  }

  @Test
  void aCallThatIsRetriedCountsOnce() {
    try (Job job = new Job(folder)) {
      DataStream<Event> events = job.source(new Events().dropped(1).kept(2).end());
      var retries =
          new FixedDelayRetryStrategyBuilder<Event>(3, 10)
              .ifResult((Predicate<Collection<Event>> & Serializable) given -> given.isEmpty());
      job.sink(
          AsyncDataStream.orderedWaitWithRetry(
                  events, new Lookup(GIVE_UP), 1, TimeUnit.MINUTES, retries.build())
              .name("Call"));
      job.run();

      job.cli.ask("TRUE").has("Call", "complete", 1).has("K", "complete", 1);
    }
  }

  @Test
  void theFunctionKeepsItsStateAndItsCallbacksAndAQueuedTupleCountsOnceOverARestore() {
    Queue<String> log = new ConcurrentLinkedQueue<>();
    String savepoint;
    try (Job job = new Job(folder)) {
      call(
          job,
          new Events().add("hangs", 1, 1).dropped(2),
          new Counting(new Shared<>(log)),
          true,
          NEVER);
      job.start();
      Await.until("both are called for", () -> log.contains("call 2"));
      savepoint = job.takeSavepoint();
      job.checkpoint();
      Await.until("it hears of the checkpoint", () -> log.contains("checkpoint"));
    }
    assertThat(log).containsExactly("call 1", "call 2", "checkpoint", "close");
    log.clear();
    try (Job job = new Job(folder, savepoint)) {
      Events events = new Events().add("hangs", 1, 1).dropped(2);
      call(job, events, new Counting(new Shared<>(log)), true, NEVER);
      events.end();
      job.run();

      assertThat(log).containsExactly("call 3", "call 4", "close");
      assertThat(job.cli.ask("id = 2").shows("/time", "event").count("Call")).isEqualTo(1);
    }
  }

  @Test
  void aTraceEndsWhereTheCallGaveNothingOrTimedOut() {
    try (Job job = new Job(folder, "erebus.provenance=true")) {
      call(
          job,
          new Events().kept(1).dropped(2).add("hangs", 1, 3).end(),
          new Lookup(GIVE_UP),
          true,
          SOON);
      job.run();

      assertThat(job.cli.run("text", "trace", "S", "TRUE").out())
          .contains(
              "1 in a result at K   (a superset)",
              "1 led to no output at Call",
              "1 timed out at Call");
    }
  }

  @Test
  void itsInputIsNotTakenForTheResultsOfASinkOfText() {
    try (Job job = new Job(folder)) {
      AsyncFunction<Event, String> print =
          (event, result) -> result.complete(List.of("#" + event.id));
      DataStream<Event> events = job.source(new Events().kept(1).end());
      job.sink(
          AsyncDataStream.orderedWait(events, print, 1, TimeUnit.MINUTES).returns(Types.STRING));
      job.run();

      job.cli.ask("value = '#1'").hasVerdict("met");
      assertThat(job.cli.run("text", "ask", "id = 1").exit()).isEqualTo(2);
    }
  }

  private static Queue<String> call(
      Job job,
      Script<Event> events,
      AsyncFunction<Event, Event> function,
      boolean isOrdered,
      long timeout) {
    DataStream<Event> source = job.source(events);
    job.erebus.mapping("Call", "id", "id");
    return job.sink(
        (isOrdered
                ? AsyncDataStream.orderedWait(source, function, timeout, TimeUnit.MILLISECONDS)
                : AsyncDataStream.unorderedWait(source, function, timeout, TimeUnit.MILLISECONDS))
            .name("Call"));
  }

  /** A call is waited for at once, and blamed when it is overdue. */
  private static Answer awaitBlame(Job job, String predicate) {
    return Await.cause(() -> job.cli.ask(predicate), "held_up", "still_open").hasVerdict("waiting");
  }

  private interface Step extends Serializable {
    void take(Event event, ResultFuture<Event> result);
  }

  /**
   * Gives a positive event back, gives nothing for another, and leaves one that hangs to {@code
   * onHang}. With no {@code onTimeout}, a timeout does as Flink's default.
   */
  private record Lookup(Step onTimeout, Step onHang) implements AsyncFunction<Event, Event> {
    Lookup(Step onTimeout) {
      this(onTimeout, (event, result) -> {});
    }

    @Override
    public void asyncInvoke(Event event, ResultFuture<Event> result) {
      if (event.key.equals("hangs")) {
        onHang.take(event, result);
      } else if (event.amount > 0) {
        result.complete(List.of(event));
      } else {
        event.id = -2;
        result.complete(List.of());
      }
    }

    @Override
    public void timeout(Event event, ResultFuture<Event> result) throws Exception {
      if (onTimeout == null) {
        AsyncFunction.super.timeout(event, result);
      } else {
        onTimeout.take(event, result);
      }
    }
  }

  /** Numbers its calls over all runs, gives nothing, and never answers the very first. */
  private static final class Counting extends RichAsyncFunction<Event, Event>
      implements CheckpointedFunction, CheckpointListener {
    private static final long serialVersionUID = 1L;

    private final Shared<Queue<String>> log;
    private transient ListState<Integer> state;
    private int calls;

    Counting(Shared<Queue<String>> log) {
      this.log = log;
    }

    @Override
    public void asyncInvoke(Event event, ResultFuture<Event> result) {
      log.get().add("call " + ++calls);
      if (calls > 1) {
        result.complete(List.of());
      }
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("calls", Types.INT));
      state.get().forEach(earlier -> calls += earlier);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(List.of(calls));
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
      log.get().add("checkpoint");
    }

    @Override
    public void close() {
      log.get().add("close");
    }
  }
}
