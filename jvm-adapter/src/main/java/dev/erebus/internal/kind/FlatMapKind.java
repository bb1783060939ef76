package dev.erebus.internal.kind;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.flink.Node;
import dev.erebus.internal.operator.WatchedFlatMap;
import dev.erebus.internal.runtime.Watch;
import java.util.Optional;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/** A flatMap or a process function with no key. */
final class FlatMapKind extends Kind {
  private FlatMapKind(Node node) {
    super("flat_map", node);
  }

  static Optional<Kind> recognise(Node node) {
    return node.is("StreamFlatMap", "ProcessOperator")
        ? Optional.of(new FlatMapKind(node))
        : Optional.empty();
  }

  @Override
  Json.Fields facts() {
    return new Json.Fields() {
      final boolean keepsState = node.mayKeepState();
    };
  }

  @Override
  StreamOperatorFactory<?> watched(Watch watch) {
    boolean maySendAside = node.is("ProcessOperator");
    return behind((maker, own) -> new WatchedFlatMap<>(maker, own, maySendAside), watch);
  }
}
