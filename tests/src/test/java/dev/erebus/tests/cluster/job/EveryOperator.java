package dev.erebus.tests.cluster.job;

import static java.time.Duration.ofMillis;

import java.io.File;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.streaming.api.functions.co.KeyedCoProcessFunction;
import org.apache.flink.streaming.api.functions.co.ProcessJoinFunction;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.evictors.CountEvictor;
import org.apache.flink.util.Collector;

/**
 * Has state in each kind of operator that Erebus replaces or wraps, and output that shows if any of
 * it is lost. It must run with one subtask.
 *
 * <p>Its arguments are the {@link Gate}'s folder, where it also writes, and whether to set uids.
 */
public final class EveryOperator {
  private static final TypeInformation<Item> ITEM = TypeInformation.of(Item.class);
  private static final MapStateDescriptor<Long, Long> BROADCAST =
      new MapStateDescriptor<>("broadcast", Types.LONG, Types.LONG);
  private static final long PERIOD = 100;

  private EveryOperator() {}

  public static final class Item {
    public long key;
    public long value;

    public Item() {}

    Item(long key, long value) {
      this.key = key;
      this.value = value;
    }

    Item plus(Item other) {
      return new Item(key, value + other.value);
    }
  }

  public static void main(String[] args) throws Exception {
    File folder = new File(args[0]);
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    DataStream<Item> items =
        Counting.upTo(new Gate(folder), env).map(id -> new Item(id % 3, id)).name("Items");

    DataStream<String> lines =
        operators(items).entrySet().stream()
            .map(named -> describe(named.getKey(), named.getValue()))
            .reduce((some, more) -> some.union(more))
            .orElseThrow();
    File output = new File(folder, "output");
    lines
        .sinkTo(
            FileSink.forRowFormat(new Path(output.toURI()), new SimpleStringEncoder<String>())
                .withRollingPolicy(OnCheckpointRollingPolicy.build())
                .build())
        .name("Files");
    new CountingSink(new File(output, "count")).addTo(items).name("Count");

    if (Boolean.parseBoolean(args[1])) {
      setUids(env);
    }
    env.execute("every operator");
  }

  private static Map<String, DataStream<Item>> operators(DataStream<Item> items) {
    KeyedStream<Item, Long> keyed = items.keyBy(item -> item.key);
    DataStream<Item> tenths = items.filter(item -> item.value % 10 == 0).name("Tenths");
    KeyedStream<Item, Long> others = tenths.keyBy(item -> item.key);
    TumblingEventTimeWindows tumbling = TumblingEventTimeWindows.of(ofMillis(PERIOD));

    Map<String, DataStream<Item>> all = new LinkedHashMap<>();
    all.put("filter", items.filter(new EverySeventh()));
    all.put("map", items.map(new Numbering()));
    all.put("flatMap", items.flatMap(new EverySeventh()));
    all.put("keyedFlatMap", keyed.flatMap(new RunningSum()));
    all.put("keyedProcess", keyed.process(new SumOnTimer()));
    all.put("coProcess", keyed.connect(others).process(new SumOfBothOnTimer()));
    all.put("broadcast", keyed.connect(tenths.broadcast(BROADCAST)).process(new SumOfBroadcast()));
    all.put("rollingSum", keyed.sum("value"));
    all.put("rollingMinBy", keyed.minBy("value"));
    all.put("tumbling", keyed.window(tumbling).reduce(Item::plus));
    all.put("tumblingMinBy", keyed.window(tumbling).minBy("value"));
    all.put(
        "sliding",
        keyed
            .window(SlidingEventTimeWindows.of(ofMillis(PERIOD), ofMillis(PERIOD / 2)))
            .aggregate(new Sum()));
    all.put(
        "session", keyed.window(EventTimeSessionWindows.withGap(ofMillis(5))).reduce(Item::plus));
    all.put("count", keyed.countWindow(7).reduce(Item::plus));
    all.put("evicting", keyed.window(tumbling).evictor(CountEvictor.of(30)).reduce(Item::plus));
    all.put("windowAll", items.windowAll(tumbling).aggregate(new Sum()));
    all.put(
        "join",
        keyed
            .join(others)
            .where(item -> item.key)
            .equalTo(item -> item.key)
            .window(tumbling)
            .apply(Item::plus, ITEM));
    all.put(
        "coGroup",
        keyed
            .coGroup(others)
            .where(item -> item.key)
            .equalTo(item -> item.key)
            .window(tumbling)
            .apply(
                (Iterable<Item> left, Iterable<Item> right, Collector<Item> out) ->
                    out.collect(new Item(sum(left), sum(right))),
                ITEM));
    all.put(
        "intervalJoin",
        keyed.intervalJoin(others).between(ofMillis(-20), ofMillis(20)).process(new Pair()));
    all.put(
        "timestamps",
        items
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Item>forMonotonousTimestamps()
                    .withTimestampAssigner((item, unused) -> item.value))
            .windowAll(tumbling)
            .reduce(Item::plus));
    return all;
  }

  private static DataStream<String> describe(String name, DataStream<Item> results) {
    results.getTransformation().setName(name);
    return results.map(item -> name + " " + item.key + " " + item.value);
  }

  /** With generated ones forbidden, Flink refuses the job if any operator is left out. */
  private static void setUids(StreamExecutionEnvironment env) {
    env.getConfig().disableAutoGeneratedUIDs();
    int[] next = {0};
    env.getTransformations().stream()
        .flatMap(last -> last.getTransitivePredecessors().stream())
        .distinct()
        .sorted(Comparator.comparingInt(Transformation::getId))
        .forEach(step -> step.setUid("uid-" + next[0]++));
  }

  private static long sum(Iterable<Item> items) {
    return StreamSupport.stream(items.spliterator(), false).mapToLong(item -> item.value).sum();
  }

  private static long periodEnd(long time) {
    return (time / PERIOD + 1) * PERIOD - 1;
  }

  /** Adds to a sum in keyed state, and returns it. */
  private static long add(RuntimeContext context, long name, long value) throws Exception {
    ValueState<Long> sum = context.getState(new ValueStateDescriptor<>("sum" + name, Types.LONG));
    sum.update(value + (sum.value() == null ? 0 : sum.value()));
    return sum.value();
  }

  private static final class EverySeventh extends Counter
      implements FilterFunction<Item>, FlatMapFunction<Item, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public boolean filter(Item item) {
      return ++count % 7 == 0;
    }

    @Override
    public void flatMap(Item item, Collector<Item> out) {
      if (filter(item)) {
        out.collect(item);
      }
    }
  }

  private static final class Numbering extends Counter implements MapFunction<Item, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public Item map(Item item) {
      return new Item(count++, item.value);
    }
  }

  private static final class RunningSum extends RichFlatMapFunction<Item, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public void flatMap(Item item, Collector<Item> out) throws Exception {
      out.collect(new Item(item.key, add(getRuntimeContext(), 0, item.value)));
    }
  }

  private static final class SumOnTimer extends KeyedProcessFunction<Long, Item, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Item item, Context context, Collector<Item> out) throws Exception {
      add(getRuntimeContext(), periodEnd(item.value), item.value);
      context.timerService().registerEventTimeTimer(periodEnd(item.value));
    }

    @Override
    public void onTimer(long end, OnTimerContext context, Collector<Item> out) throws Exception {
      out.collect(new Item(context.getCurrentKey(), add(getRuntimeContext(), end, 0)));
    }
  }

  private static final class SumOfBothOnTimer
      extends KeyedCoProcessFunction<Long, Item, Item, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement1(Item item, Context context, Collector<Item> out) throws Exception {
      add(getRuntimeContext(), periodEnd(item.value), item.value);
      context.timerService().registerEventTimeTimer(periodEnd(item.value));
    }

    @Override
    public void processElement2(Item item, Context context, Collector<Item> out) throws Exception {
      processElement1(item, context, out);
    }

    @Override
    public void onTimer(long end, OnTimerContext context, Collector<Item> out) throws Exception {
      out.collect(new Item(context.getCurrentKey(), add(getRuntimeContext(), end, 0)));
    }
  }

  private static final class SumOfBroadcast
      extends KeyedBroadcastProcessFunction<Long, Item, Item, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Item item, ReadOnlyContext context, Collector<Item> out) {
      context.timerService().registerEventTimeTimer(periodEnd(item.value));
    }

    @Override
    public void processBroadcastElement(Item item, Context context, Collector<Item> out)
        throws Exception {
      context.getBroadcastState(BROADCAST).put(item.value, item.value);
    }

    @Override
    public void onTimer(long end, OnTimerContext context, Collector<Item> out) throws Exception {
      long sum = 0;
      for (Map.Entry<Long, Long> entry : context.getBroadcastState(BROADCAST).immutableEntries()) {
        sum += entry.getKey() <= end ? entry.getValue() : 0;
      }
      out.collect(new Item(context.getCurrentKey(), sum));
    }
  }

  private static final class Sum implements AggregateFunction<Item, Long, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public Long createAccumulator() {
      return 0L;
    }

    @Override
    public Long add(Item item, Long sum) {
      return sum + item.value;
    }

    @Override
    public Item getResult(Long sum) {
      return new Item(0, sum);
    }

    @Override
    public Long merge(Long some, Long more) {
      return some + more;
    }
  }

  private static final class Pair extends ProcessJoinFunction<Item, Item, Item> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(Item left, Item right, Context context, Collector<Item> out) {
      out.collect(new Item(left.value, right.value));
    }
  }

  private static final class CountingSink extends Counter implements OldSink<Item> {
    private static final long serialVersionUID = 1L;

    private final File file;

    CountingSink(File file) {
      this.file = file;
    }

    @Override
    public void take(Item item) {
      count++;
    }

    @Override
    public void finish() throws Exception {
      Files.createDirectories(file.toPath().getParent());
      Files.writeString(file.toPath(), "oldSink " + count);
    }
  }
}
