package dev.erebus.internal.flink;

import dev.erebus.internal.capture.Captures;
import dev.erebus.internal.operator.RecordingOperator;
import dev.erebus.internal.operator.WatchedEvictingWindow;
import dev.erebus.internal.operator.WatchedFilter;
import dev.erebus.internal.operator.WatchedFlatMap;
import dev.erebus.internal.operator.WatchedIntervalJoin;
import dev.erebus.internal.operator.WatchedKeyed;
import dev.erebus.internal.operator.WatchedKeyedPair;
import dev.erebus.internal.operator.WatchedMap;
import dev.erebus.internal.operator.WatchedRollingChoice;
import dev.erebus.internal.operator.WatchedWindow;
import dev.erebus.internal.runtime.Watch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.windowing.assigners.MergingWindowAssigner;
import org.apache.flink.util.OutputTag;

/**
 * What kind of operator a node is, and how to watch it. Classes must match exactly: a subclass may
 * do anything, so it is opaque.
 */
final class Recognition {
  /** Its entries in the graph file. {@code unseen} has names, which the engine puts in words. */
  final Map<String, Object> facts = new LinkedHashMap<>();

  /** By side, entries for its inputs. */
  final List<Map<String, Object>> inputFacts = List.of(new HashMap<>(), new HashMap<>());

  /** Whether the keys of its tuples are recorded. */
  boolean recordsKeys;

  /** Makes the subclass that takes the operator's place, if it is watched in that way. */
  private Function<Watch, StreamOperator<?>> subclass;

  /** Or else what wraps it. */
  private MonitoredFactory.Wrapper wrapper;

  private final StreamOperatorFactory<?> factory;
  private final Object operator;

  Recognition(StreamNode node, boolean hasTwoSides) {
    factory = node.getOperatorFactory();
    operator = operatorOf(node);
    boolean isKeyed = node.getStateKeySerializer() != null;
    facts.put("kind", "opaque");
    if (node.getInEdges().isEmpty()) {
      facts.put("kind", "source");
      facts.put("rewinds", new Functions(operator).rewind());
    } else if (isSink(node)) {
      facts.put("kind", "sink");
      facts.put("commits", new Functions(operator).commitOnCheckpoints());
      facts.put("commits_at_end", new Functions(operator).commitAtEnd());
      facts.put("leaves_files_open", new Functions(operator).leaveFilesOpen());
      wrapper = RecordingOperator::new;
    } else if (isKeyed
        && is("KeyedProcessOperator", "LegacyKeyedProcessOperator", "StreamFlatMap")) {
      recogniseKeyed(WatchedKeyed::new);
    } else if (isKeyed
        && is(
            "KeyedCoProcessOperator",
            "LegacyKeyedCoProcessOperator",
            "CoStreamFlatMap",
            "CoStreamMap",
            "CoBroadcastWithKeyedOperator",
            "BatchCoBroadcastWithKeyedOperator")) {
      recogniseKeyed(WatchedKeyedPair::new);
    } else if (is(
        "WindowOperator",
        "WindowOperatorFactory",
        "EvictingWindowOperator",
        "EvictingWindowOperatorFactory")) {
      recogniseWindow(hasTwoSides);
    } else if (is("IntervalJoinOperator")) {
      recogniseIntervalJoin(new IntervalJoinParts<>(operator));
    } else if (is("StreamGroupedReduceOperator", "BatchGroupedReduceOperator")) {
      recogniseRolling();
    } else {
      recogniseStateless();
    }
    facts.putAll(TimeFacts.of(operator, facts.get("kind")));
    facts.put("watched", subclass != null || wrapper != null);
    facts.put("function", new Functions(operator).userClass());
  }

  /** Has what it takes and gives recorded too, if that can be done. */
  void link(StreamNode node) {
    String links = Linking.of(node, operator, facts.get("kind"));
    if (List.of("filter", "map").contains(facts.get("kind"))) {
      facts.put("keeps_state", Linking.mayKeepState(node, operator));
    }
    if (links != null) {
      facts.put("links", links);
      // An operator that we do not know may carry something from one key to another.
      recordsKeys |= node.getStateKeySerializer() != null && !facts.get("kind").equals("opaque");
      recordsKeys &=
          !Reflection.isFlinks(Reflection.path(operator, "keySelector"), "NullByteKeySelector");
    }
  }

  boolean hasLinks() {
    return facts.containsKey("links");
  }

  static boolean isSink(StreamNode node) {
    return Reflection.isFlinks(
        operatorOf(node), "StreamSink", "CollectSinkOperator", "SinkWriterOperatorFactory");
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

  /**
   * The factory that replaces the node's.
   *
   * @param role the engine's: 0 for no probes, 1 for probes, 2 if they also record results
   */
  StreamOperatorFactory<?> instrumented(Watch watch, int role) {
    boolean isPlainMap = facts.get("kind").equals("map") && !facts.containsKey("flat");
    if (role == 2 || role == 1 && isPlainMap) {
      return MonitoredFactory.around(
          factory,
          watch,
          isPlainMap ? (maker, own) -> new WatchedMap<>(maker, own, role == 2) : flat(true));
    }
    boolean isNeverWatched = subclass == null && wrapper == null;
    boolean isSampled = watch.hasMappings() && isNeverWatched && Linking.canStandIn(operator);
    if (role == 0 && (hasLinks() || isSampled)) {
      return MonitoredFactory.around(factory, watch, Linking.wrapper(operator, facts.get("kind")));
    }
    if (role == 0 || subclass == null) {
      return MonitoredFactory.around(factory, watch, role == 0 ? null : wrapper);
    }
    StreamOperatorFactory<?> replacement = SimpleOperatorFactory.of(subclass.apply(watch));
    replacement.setChainingStrategy(factory.getChainingStrategy());
    return MonitoredFactory.around(replacement, watch, null);
  }

  /** Its entries in a request for analysis. */
  Map<String, Object> code(StreamNode node, Captures captures) {
    Functions functions = new Functions(operator);
    List<Object> selectors = new ArrayList<>();
    for (Object selector : node.getStatePartitioners()) {
      boolean isJoins = Reflection.isFlinks(selector, "UnionKeySelector");
      selectors.addAll(
          isJoins
              ? List.of(
                  Reflection.get(selector, "keySelector1"),
                  Reflection.get(selector, "keySelector2"))
              : Arrays.asList(selector));
    }
    Map<String, Object> code = new HashMap<>();
    code.put(
        "functions",
        functions.users().stream().map(captures::describe).collect(Collectors.toList()));
    code.put(
        "keys",
        selectors.stream()
            .filter(Objects::nonNull)
            .map(captures::describe)
            .collect(Collectors.toList()));
    code.put("built_in", functions.builtIn());
    code.put(
        "merges", Reflection.path(operator, "windowAssigner") instanceof MergingWindowAssigner);
    code.put("evicts", is("EvictingWindowOperator", "EvictingWindowOperatorFactory"));
    return code;
  }

  private boolean is(String... flinkClasses) {
    return Reflection.isFlinks(operator, flinkClasses);
  }

  private void recogniseStateless() {
    if (is("StreamFilter")) {
      facts.put("kind", "filter");
      subclass =
          watch -> new WatchedFilter<>(((StreamFilter<?>) operator).getUserFunction(), watch);
    } else if (is("StreamMap", "StreamProject")) {
      facts.put("kind", "map");
    } else if (is("StreamFlatMap", "ProcessOperator")) {
      facts.putAll(Map.of("kind", "map", "flat", true));
      wrapper = flat(false);
    } else if (is("AsyncWaitOperatorFactory")) {
      facts.putAll(Map.of("kind", "map", "unseen", "calls"));
    } else if (is("TimestampsAndWatermarksOperator", "TimestampsAndWatermarksOperatorFactory")) {
      facts.put("kind", "timestamps");
    }
  }

  private MonitoredFactory.Wrapper flat(boolean serialises) {
    boolean maySendAside = is("ProcessOperator");
    return (maker, watch) -> new WatchedFlatMap<>(maker, watch, serialises, maySendAside);
  }

  private void recogniseKeyed(MonitoredFactory.Wrapper recording) {
    facts.put("kind", "keyed");
    recordsKeys = true;
    wrapper = recording;
  }

  /** Tuples come in any order, so one with any timestamp may have gone into a result. */
  private void recogniseRolling() {
    boolean chooses = Functions.chooses(Reflection.get(operator, "userFunction"));
    boolean isBatch = is("BatchGroupedReduceOperator");
    facts.putAll(Map.of("kind", "aggregate", "selects", chooses, "timeless", isBatch));
    setDelay(Map.of());
    if (chooses && !isBatch) {
      wrapper = WatchedRollingChoice::new;
    } else if (chooses) {
      facts.put("unseen", "losers");
    }
  }

  private void recogniseIntervalJoin(IntervalJoinParts<?, ?, ?> parts) {
    if (parts.lower <= parts.upper) {
      facts.putAll(
          Map.of("kind", "join", "interval", Map.of("lower", parts.lower, "upper", parts.upper)));
      facts.put("unseen", "interval_pairs");
      setLateTag(0, parts.leftLateTag);
      setLateTag(1, parts.rightLateTag);
      recordsKeys = true;
      subclass = watch -> new WatchedIntervalJoin<>(parts, watch);
    }
  }

  private void recogniseWindow(boolean isJoin) {
    WindowParts<?, ?, ?, ?, ?> parts = new WindowParts<>(operator);
    facts.put("kind", isJoin ? "join" : "aggregate");
    facts.putAll(WindowTraits.of(parts));
    if (parts.fixed == null) {
      setDelay(WindowTraits.delay(parts.assigner));
    }
    setLateTag(0, parts.lateTag);
    recordsKeys = !Reflection.isFlinks(parts.keySelector, "NullByteKeySelector");
    if (is("WindowOperator", "WindowOperatorFactory")) {
      subclass = watch -> new WatchedWindow<>(parts, watch);
      return;
    }
    facts.put("unseen", "evicted");
    if (parts.fixed != null && parts.assigner.isEventTime()) {
      wrapper = evicting(parts.fixed, parts.lateTag);
    } else if (parts.assigner.isEventTime()) {
      facts.put("unseen", "anything");
    }
  }

  private static MonitoredFactory.Wrapper evicting(WindowFacts windows, OutputTag<?> lateTag) {
    return (maker, watch) -> new WatchedEvictingWindow<>(maker, watch, windows, lateTag);
  }

  private void setDelay(Map<String, Long> delay) {
    inputFacts.forEach(input -> input.put("delay", delay));
  }

  private void setLateTag(int side, OutputTag<?> tag) {
    inputFacts.get(side).put("late_tag", tag == null ? null : tag.getId());
  }
}
