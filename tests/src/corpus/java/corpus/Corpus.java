package corpus;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.apache.flink.api.common.functions.CoGroupFunction;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * Makes each function an operator of one job.
 *
 * <p>An expectation lists attributes: {@code s} must be mapped and decide most tuples, {@code ~s}
 * must be mapped, and {@code -s} must not be. A join's has one list per side, with a bar between.
 * Whatever else is inferred is checked all the same.
 */
final class Corpus {
  static final int WINDOW = 12;
  static final KeySelector<In, String> KEY = in -> in.key;

  /** An operator, and which inputs may together have led to an output with a timestamp. */
  static final class Entry {
    String name;
    String expected;
    boolean isFilter;
    boolean isOnPairs;
    String tag;
    String checkedAt;
    KeySelector<In, ?> key = in -> 0;
    BiPredicate<In, Long> isInTime = (in, time) -> in.at == time;
  }

  static final Map<String, Queue<Tuple2<Long, Map<String, Object>>>> OUTPUTS =
      new ConcurrentHashMap<>();
  final List<Entry> entries = new ArrayList<>();
  final DataStream<In> source;

  Corpus(DataStream<In> source) {
    this.source = source;
  }

  /** The condition ends in ? if it is only part of what the filter asks. */
  void filter(String name, String condition, FilterFunction<In> filter) {
    add(name, condition, source.filter(filter)).isFilter = true;
  }

  void map(String name, String expected, MapFunction<In, Out> map) {
    map(name, expected, TypeInformation.of(Out.class), map);
  }

  <T> void map(String name, String expected, TypeInformation<T> type, MapFunction<In, T> map) {
    add(name, expected, source.map(map, type));
  }

  void flatMap(String name, String expected, FlatMapFunction<In, Out> map) {
    flatMap(name, expected, TypeInformation.of(Out.class), map);
  }

  <T> void flatMap(
      String name, String expected, TypeInformation<T> type, FlatMapFunction<In, T> map) {
    add(name, expected, source.flatMap(map, type));
  }

  /** For a flatMap whose input a map has made. It is checked at the input of that map. */
  <T> void addAfter(String name, String expected, DataStream<T> results) {
    add(name, expected, results).checkedAt =
        results.getTransformation().getInputs().get(0).getName();
  }

  /** The same for a window of rows whose first field is the key. */
  void reduceAfter(String name, String expected, DataStream<Row> rows, ReduceFunction<Row> reduce) {
    KeyedStream<Row, String> keyed = rows.keyBy(row -> row.getFieldAs(0), Types.STRING);
    Entry entry = inWindows(add(name, expected, keyed.window(windows()).reduce(reduce)));
    entry.key = KEY;
    entry.checkedAt = rows.getTransformation().getName();
  }

  void window(
      String name,
      String expected,
      Function<WindowedStream<In, String, TimeWindow>, DataStream<?>> use) {
    window(name, expected, KEY, Types.STRING, use);
  }

  <K> void window(
      String name,
      String expected,
      KeySelector<In, K> key,
      TypeInformation<K> type,
      Function<WindowedStream<In, K, TimeWindow>, DataStream<?>> use) {
    inWindows(add(name, expected, use.apply(source.keyBy(key, type).window(windows())))).key = key;
  }

  void apply(String name, String expected, WindowFunction<In, Out, String, TimeWindow> function) {
    window(name, expected, windows -> windows.apply(function, TypeInformation.of(Out.class)));
  }

  /** For an operator whose outputs come of all the tuples with a key. */
  void keyed(String name, String expected, Function<KeyedStream<In, String>, DataStream<?>> use) {
    Entry entry = add(name, expected, use.apply(source.keyBy(KEY, Types.STRING)));
    entry.key = KEY;
    entry.isInTime = (in, time) -> true;
  }

  void join(String name, String expected, JoinFunction<In, In, Out> join) {
    Entry entry =
        add(
            name,
            expected,
            source
                .join(source)
                .where(KEY, Types.STRING)
                .equalTo(KEY, Types.STRING)
                .window(windows())
                .apply(join, TypeInformation.of(Out.class)));
    inWindows(entry).key = KEY;
    entry.isOnPairs = true;
  }

  void coGroup(String name, String expected, CoGroupFunction<In, In, Out> function) {
    inWindows(
                add(
                    name,
                    expected,
                    source
                        .coGroup(source)
                        .where(KEY, Types.STRING)
                        .equalTo(KEY, Types.STRING)
                        .window(windows())
                        .apply(function, TypeInformation.of(Out.class))))
            .key =
        KEY;
  }

  <T> Entry add(String name, String expected, DataStream<T> results) {
    results.getTransformation().setName(name);
    return collect(name, expected, results);
  }

  /** {@code name} is that of a filter that passes all of a side output of {@code operator}. */
  <T> void addAside(
      String operator, String expected, SingleOutputStreamOperator<?> stream, OutputTag<T> tag) {
    Entry entry =
        collect(
            operator + "/" + tag.getId(),
            expected,
            stream.getSideOutput(tag).filter(any -> true).name(operator + "/" + tag.getId()));
    entry.tag = tag.getId();
  }

  private <T> Entry collect(String name, String expected, DataStream<T> results) {
    OUTPUTS.put(name, new ConcurrentLinkedQueue<>());
    results.process(new Collect<T>(name), Types.VOID).name("collect " + name);
    Entry entry = new Entry();
    entry.name = name;
    entry.expected = expected;
    entries.add(entry);
    return entry;
  }

  private static Entry inWindows(Entry entry) {
    entry.isInTime = (in, time) -> in.at / WINDOW == time / WINDOW;
    return entry;
  }

  private static TumblingEventTimeWindows windows() {
    return TumblingEventTimeWindows.of(Duration.ofMillis(WINDOW));
  }

  private static final class Collect<T> extends ProcessFunction<T, Void> {
    private static final long serialVersionUID = 1L;
    private final String name;

    Collect(String name) {
      this.name = name;
    }

    @Override
    public void processElement(T tuple, Context context, Collector<Void> out) throws Exception {
      OUTPUTS.get(name).add(Tuple2.of(context.timestamp(), Values.of(tuple)));
    }
  }
}
