package dev.erebus.tests.generated;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.tests.generated.Plan.Clock;
import dev.erebus.tests.generated.Step.Control;
import dev.erebus.tests.generated.Step.Give;
import dev.erebus.tests.generated.Step.Mark;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Subtasks;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** A plan's job on Flink, kept in step with the model. */
final class Run implements AutoCloseable {
  final Job job;
  final Model model;
  private final Plan plan;
  private final Map<Source, Feed> feeds = new HashMap<>();
  private final Map<Sink, Queue<String>> results = new HashMap<>();

  /** The source that was last handed a step. */
  private Source active;

  Run(Plan plan, Path folder) {
    this.plan = plan;
    model = new Model(plan);
    List<String> settings =
        new ArrayList<>(
            List.of(
                "pipeline.object-reuse=" + plan.reusesObjects(),
                "pipeline.operator-chaining.enabled=" + plan.chains(),
                "execution.buffer-timeout.interval=1ms",
                "pipeline.auto-watermark-interval=2ms"));
    if (plan.script().contains(Control.CHECKPOINT)) {
      settings.addAll(
          List.of("execution.checkpointing.interval=1d", "execution.checkpointing.min-pause=0s"));
    }
    boolean restarts = plan.script().contains(Control.RESTART);
    settings.add("restart-strategy.type=" + (restarts ? "fixed-delay" : "none"));
    settings.add("restart-strategy.fixed-delay.delay=0s");
    job = new Job(folder, settings.toArray(String[]::new));
  }

  void start() {
    Map<Operator, DataStream<Item>> outputs = new HashMap<>();
    for (Operator operator : plan.operators()) {
      List<DataStream<Item>> inputs =
          operator.inputs.stream().map(flow -> stream(flow, outputs)).toList();
      if (operator instanceof Source source) {
        outputs.put(source, add(source));
      } else if (operator instanceof Sink sink) {
        results.put(sink, sink.addTo(job, inputs.get(0)));
      } else {
        SingleOutputStreamOperator<Item> added =
            (SingleOutputStreamOperator<Item>) operator.addTo(inputs);
        added.name(operator.name).setParallelism(operator.parallelism);
        outputs.put(operator, operator.startsChain ? added.startNewChain() : added);
      }
    }
    Subtasks.forget();
    job.start();
    await(expectedProgress());
  }

  private DataStream<Item> add(Source source) {
    feeds.put(source, new Feed());
    FeedSource.Marker marker =
        (output, watermark) -> output.emitWatermark(new Watermark(watermark));
    FeedSource code =
        new FeedSource(
            feeds.get(source),
            plan.rewinds(),
            plan.clock() == Clock.SOURCE_WATERMARKS ? marker : null);
    return job.env.fromSource(code, WatermarkStrategy.noWatermarks(), source.name, Item.TYPE);
  }

  @SuppressWarnings("unchecked") // Flink's union takes an array of streams.
  private static DataStream<Item> stream(Flow flow, Map<Operator, DataStream<Item>> outputs) {
    return flow.ports().stream()
        .map(
            port -> {
              DataStream<Item> main = outputs.get(port.operator());
              return port.output() == Operator.MAIN
                  ? main
                  : ((SingleOutputStreamOperator<Item>) main).getSideOutput(Item.ASIDE);
            })
        .reduce((one, other) -> one.union(other))
        .orElseThrow();
  }

  /**
   * Plays a step to the model and to Flink. Flink is let catch up after each move of a watermark,
   * and before anything but more of the same source, so that it finds the same tuples late.
   */
  void play(Step step) {
    Map<String, Progress> before = expectedProgress();
    model.play(step);
    Source source =
        step instanceof Give give
            ? give.source()
            : step instanceof Mark mark ? mark.source() : null;
    if (step == Control.RESTART) {
      await(expectedProgress());
      return;
    }
    if (source == null || source != active || model.isFailing()) {
      await(before);
    }
    active = source;
    if (model.isFailing()) {
      Subtasks.forget();
      feeds.get(source == null ? plan.all(Source.class).get(0) : source).add(step);
    } else if (source != null) {
      feeds.get(source).add(step);
      Map<String, Progress> after = expectedProgress();
      if (after.keySet().stream()
          .anyMatch(name -> !after.get(name).watermarks().equals(before.get(name).watermarks()))) {
        await(after);
      }
    } else if (step == Control.CHECKPOINT) {
      job.checkpoint();
    } else if (step == Control.CANCEL) {
      job.cancel();
    }
  }

  /** Waits for the job to end as the script has it end. */
  void awaitEnd() {
    if (model.isFailing()) {
      assertThatThrownBy(job::awaitEnd).hasStackTraceContaining("a poisoned item");
    } else if (model.hasFinished()) {
      job.awaitEnd();
    }
  }

  /** Without this the model could be wrong in the same way as an answer. */
  void assertSameResults() {
    results.forEach(
        (sink, given) -> {
          List<String> expected =
              model.results(sink).stream().map(each -> each.row().toString()).toList();
          Await.until(sink.name + " has its results", () -> given.size() >= expected.size());
          assertThat(given)
              .as("Flink's results at " + sink.name + ", against the model's")
              .containsExactlyInAnyOrderElementsOf(expected);
        });
  }

  /** The tuples that an operator has taken in this attempt, and its subtasks' watermarks. */
  private record Progress(long taken, List<Long> watermarks) {}

  private Map<String, Progress> expectedProgress() {
    return progress(
        operator ->
            new Progress(
                model.taken(operator),
                Collections.nCopies(operator.parallelism, model.watermark(operator))));
  }

  private Map<String, Progress> progress(Function<Operator, Progress> measure) {
    return plan.operators().stream()
        .filter(operator -> !(operator instanceof Source))
        .collect(Collectors.toMap(operator -> operator.name, measure));
  }

  /** Polls more often than {@link Await} does, since a job is waited for some dozens of times. */
  private void await(Map<String, Progress> expected) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    Supplier<Map<String, Progress>> actual =
        () ->
            progress(
                operator ->
                    new Progress(
                        Subtasks.taken(operator.name), Subtasks.watermarks(operator.name)));
    while (!(feeds.values().stream().allMatch(Feed::isDrained) && actual.get().equals(expected))) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError(
            "Flink stands at " + actual.get() + ", and the model at " + expected);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
    }
  }

  @Override
  public void close() {
    job.close();
  }
}
