package dev.erebus.internal.kind;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.flink.Node;
import dev.erebus.internal.flink.Watermarks;
import dev.erebus.internal.operator.WatchedKeyed;
import dev.erebus.internal.operator.WatchedKeyedPair;
import dev.erebus.internal.runtime.Watch;
import java.util.Optional;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/** A keyed process function, flatMap, co-function or broadcast function. */
final class KeyedKind extends Kind {
  private static final String[] WITH_ONE_INPUT = {
    "KeyedProcessOperator", "LegacyKeyedProcessOperator", "StreamFlatMap"
  };
  private static final String[] WITH_TWO_INPUTS = {
    "KeyedCoProcessOperator",
    "LegacyKeyedCoProcessOperator",
    "CoStreamFlatMap",
    "CoStreamMap",
    "CoBroadcastWithKeyedOperator",
    "BatchCoBroadcastWithKeyedOperator"
  };

  private KeyedKind(Node node) {
    super("keyed", node);
  }

  static Optional<Kind> recognise(Node node) {
    return node.isKeyed() && (node.is(WITH_ONE_INPUT) || node.is(WITH_TWO_INPUTS))
        ? Optional.of(new KeyedKind(node))
        : Optional.empty();
  }

  @Override
  Json.Fields facts() {
    return new Json.Fields() {
      final boolean eventTimers = Watermarks.areAwaitedByTimers(node);
    };
  }

  @Override
  public boolean hasOutputProbe() {
    return true;
  }

  @Override
  StreamOperatorFactory<?> watched(Watch watch) {
    return node.is(WITH_ONE_INPUT)
        ? behind(WatchedKeyed::new, watch)
        : behind(WatchedKeyedPair::new, watch);
  }
}
