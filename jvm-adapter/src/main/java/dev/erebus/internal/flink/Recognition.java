package dev.erebus.internal.flink;

import dev.erebus.internal.operator.WatchedFilter;
import dev.erebus.internal.operator.WatchedJoin;
import dev.erebus.internal.runtime.Watch;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.runtime.operators.windowing.WindowOperator;

/**
 * What kind of operator a node is, and how to watch it. Classes must match exactly: a subclass may
 * do anything, so it is opaque.
 */
final class Recognition {
  /** Its entries in the graph file. */
  final Map<String, Object> facts = new LinkedHashMap<>();

  /** Makes the factory that replaces the node's, or is null if it cannot be watched. */
  Function<Watch, StreamOperatorFactory<?>> watcher;

  private final StreamOperatorFactory<?> factory;
  private final Object operator;

  Recognition(StreamNode node, boolean hasTwoSides) {
    factory = node.getOperatorFactory();
    operator = operatorOf(node);
    if (node.getInEdges().isEmpty()) {
      facts.put("kind", "source");
    } else if (isSink(node)) {
      facts.put("kind", "sink");
      watcher = watch -> RecordingFactory.around(factory, watch);
    } else if (Reflection.isFlinks(operator, "StreamFilter")) {
      facts.put("kind", "filter");
      watcher =
          watch ->
              factoryOf(new WatchedFilter<>(((StreamFilter<?>) operator).getUserFunction(), watch));
    } else if (Reflection.isFlinks(operator, "StreamMap", "StreamProject")) {
      recogniseMap(null);
    } else if (Reflection.isFlinks(operator, "StreamFlatMap", "ProcessOperator")) {
      recogniseMap("tuples that give no output");
    } else if (Reflection.isFlinks(
        operator, "TimestampsAndWatermarksOperator", "TimestampsAndWatermarksOperatorFactory")) {
      facts.put("kind", "timestamps");
    } else if (Reflection.isFlinks(
        operator,
        "WindowOperator",
        "EvictingWindowOperator",
        "WindowOperatorFactory",
        "EvictingWindowOperatorFactory")) {
      recogniseWindow(hasTwoSides);
    } else {
      facts.put("kind", "opaque");
    }
    long lateness = WindowFacts.latenessOf(operator);
    facts.put("lateness", lateness > 0 ? lateness : null);
    facts.put("function", userFunctionClass());
  }

  static boolean isSink(StreamNode node) {
    Object operator = operatorOf(node);
    return Reflection.isFlinks(
        operator, "StreamSink", "CollectSinkOperator", "SinkWriterOperatorFactory");
  }

  /** 0 or 1 for the maps with which Flink marks the two sides of a join, and -1 for all else. */
  static int taggedSide(StreamNode node) {
    Object operator = operatorOf(node);
    Object function =
        Reflection.isFlinks(operator, "StreamMap")
            ? Reflection.get(operator, "userFunction")
            : null;
    if (Reflection.isFlinks(function, "Input1Tagger")) {
      return 0;
    }
    return Reflection.isFlinks(function, "Input2Tagger") ? 1 : -1;
  }

  private static Object operatorOf(StreamNode node) {
    StreamOperatorFactory<?> factory = node.getOperatorFactory();
    if (factory == null) {
      throw new IllegalStateException("jobs that iterate are not supported");
    }
    return factory instanceof SimpleOperatorFactory
        ? ((SimpleOperatorFactory<?>) factory).getOperator()
        : factory;
  }

  /** A map is watched only where it serialises for a sink, and the engine decides that. */
  private void recogniseMap(String unseen) {
    facts.put("kind", "map");
    facts.put("unseen", unseen);
    watcher = watch -> RecordingFactory.around(factory, watch);
  }

  private void recogniseWindow(boolean isJoin) {
    WindowFacts windows = WindowFacts.of(operator);
    if (windows == null) {
      facts.put("kind", "opaque");
      return;
    }
    facts.put("kind", isJoin ? "join" : "aggregate");
    facts.put("window", windows.describe());
    List<Object> functions = functions();
    boolean isFlat =
        functions.stream().anyMatch(f -> Reflection.isFlinks(f, "FlatJoinCoGroupFunction"));
    boolean pairsBothSides =
        isFlat || functions.stream().anyMatch(f -> Reflection.isFlinks(f, "JoinCoGroupFunction"));
    boolean keepsEveryTuple =
        Reflection.isFlinks(operator, "WindowOperator")
            && Reflection.isFlinks(Reflection.get(operator, "trigger"), "EventTimeTrigger");
    // With endless lateness Flink never discards a window, which is when a tuple is known
    // unmatched.
    if (pairsBothSides && keepsEveryTuple && windows.lateness < Long.MAX_VALUE / 2) {
      facts.put("unseen", isFlat ? "pairs that give no output" : null);
      watcher = watch -> factoryOf(watchedJoin(windows, watch));
    } else if (isJoin) {
      facts.put("watched", false);
    } else {
      // An aggregate function gives one result per window, but a window function may give none.
      boolean alwaysEmits =
          functions.stream()
              .anyMatch(
                  f ->
                      Reflection.isFlinks(
                          f, "PassThroughWindowFunction", "PassThroughAllWindowFunction"));
      facts.put(
          "unseen",
          keepsEveryTuple && alwaysEmits ? null : "late tuples, and windows that give no result");
    }
  }

  @SuppressWarnings("unchecked")
  private StreamOperator<?> watchedJoin(WindowFacts windows, Watch watch) {
    return new WatchedJoin<>(
        (WindowOperator<Object, Object, Iterable<Object>, Object, TimeWindow>) operator,
        (TypeSerializer<Object>) Reflection.get(operator, "keySerializer"),
        windows,
        watch);
  }

  private StreamOperatorFactory<?> factoryOf(StreamOperator<?> replacement) {
    StreamOperatorFactory<?> made = SimpleOperatorFactory.of(replacement);
    made.setChainingStrategy(factory.getChainingStrategy());
    return made;
  }

  /** Every function that the operator holds, wrappers first. */
  private List<Object> functions() {
    List<Object> found = new ArrayList<>(List.of(operator));
    for (int at = 0; at < found.size(); at++) {
      for (String field :
          List.of(
              "userFunction",
              "windowFunction",
              "wrappedFunction",
              "windowStateDescriptor",
              "aggFunction",
              "reduceFunction",
              "sink")) {
        Object holder = found.get(at);
        Object inner = Reflection.has(holder, field) ? Reflection.get(holder, field) : null;
        if (inner != null && found.stream().noneMatch(known -> known == inner)) {
          found.add(inner);
        }
      }
    }
    return found;
  }

  private String userFunctionClass() {
    return functions().stream()
        .skip(1)
        .map(Object::getClass)
        .filter(type -> !type.isSynthetic() && !type.getName().startsWith("org.apache.flink."))
        .map(Class::getName)
        .findFirst()
        .orElse(null);
  }
}
