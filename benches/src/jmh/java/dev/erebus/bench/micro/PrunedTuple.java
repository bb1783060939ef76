package dev.erebus.bench.micro;

import dev.erebus.bench.run.Channel;
import dev.erebus.bench.run.Scratch;
import dev.erebus.examples.sga.PlugUsage;
import dev.erebus.examples.sga.SmartGrid;
import dev.erebus.internal.runtime.Recorder;
import dev.erebus.internal.runtime.Tap;
import dev.erebus.internal.runtime.Watch;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What a filter's task pays for a tuple that it drops, while a question is active. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 6, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
public class PrunedTuple {
  private static final int TUPLES = 1024;
  private static final long IN_RANGE_OF_P1 = Instant.parse("2013-08-31T22:30:00Z").toEpochMilli();

  @Param({"SGA-P1 at F3", "2 conditions", "4 conditions", "8 conditions", "16 conditions"})
  public String workload;

  private final Object[] tuples = new Object[TUPLES];
  private final Random random = new Random(1);
  private Scratch scratch;
  private Channel channel;
  private final LoneTask task = new LoneTask();
  private Recorder recorder;
  private Tap rejected;

  @Setup
  public void open() throws Exception {
    scratch = new Scratch();
    channel = new Channel(scratch.resolve("channel"));
    Map<String, String> settings = new HashMap<>();
    settings.put("erebus.channel", channel.folder().toString());
    // Otherwise a task this busy would leave most of the evaluating to another thread.
    settings.put("erebus.overflow", "block");
    recorder =
        new Recorder(
            workload.startsWith("SGA")
                ? smartGrid(settings)
                : conditions(Integer.parseInt(workload.split(" ")[0]), settings));
    rejected = recorder.tap(0, "filtered");
    recorder.open(task.environment, task.timers, new UnregisteredMetricsGroup());
  }

  @Benchmark
  @OperationsPerInvocation(TUPLES)
  public void record() throws Exception {
    task.runMail();
    for (int at = 0; at < TUPLES; at++) {
      recorder.saw(IN_RANGE_OF_P1 + at);
      rejected.recordArrival(tuples[at], IN_RANGE_OF_P1 + at);
    }
  }

  /** A question that was never evaluated would make a fine figure. */
  @TearDown
  public void close() throws Exception {
    try {
      recorder.close();
      if (Channel.total(channel.erebus("show", Channel.STARTUP), "count") == 0) {
        throw new IllegalStateException("no tuple was explained");
      }
    } finally {
      scratch.close();
    }
  }

  private Watch smartGrid(Map<String, String> settings) throws Exception {
    for (int at = 0; at < TUPLES; at++) {
      tuples[at] =
          new PlugUsage(
              random.nextInt(20), random.nextInt(6), random.nextInt(10), random.nextDouble() / 2);
    }
    return Watches.of(
        "F3", settings, () -> new SmartGrid().build("--predicate", "P1", "--output", "none"));
  }

  private Watch conditions(int count, Map<String, String> settings) throws Exception {
    for (int at = 0; at < TUPLES; at++) {
      tuples[at] = WideTuples.random(count, random);
    }
    settings.put(
        "erebus.ask",
        IntStream.rangeClosed(1, count)
            .mapToObj(n -> "a" + n + " > 0")
            .collect(Collectors.joining(" AND ")));
    return Watches.of(
        "F",
        settings,
        () -> {
          StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
          env.setParallelism(1);
          env.fromData(tuples[0]).filter(tuple -> false).name("F").sinkTo(new DiscardingSink<>());
          return env;
        });
  }
}
