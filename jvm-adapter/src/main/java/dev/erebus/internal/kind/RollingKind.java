package dev.erebus.internal.kind;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.flink.Node;
import dev.erebus.internal.operator.LinkedOperator.Scope;
import dev.erebus.internal.operator.WatchedRollingChoice;
import dev.erebus.internal.runtime.Watch;
import java.util.Optional;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/** A rolling {@code reduce}, {@code sum}, {@code max} or {@code maxBy} of a keyed stream. */
final class RollingKind extends Kind {
  private RollingKind(Node node) {
    super("rolling", node);
  }

  static Optional<Kind> recognise(Node node) {
    return node.is("StreamGroupedReduceOperator", "BatchGroupedReduceOperator")
        ? Optional.of(new RollingKind(node))
        : Optional.empty();
  }

  @Override
  Json.Fields facts() {
    return new Json.Fields() {
      final boolean chooses = node.functions().choose();
      final boolean isBatch = node.is("BatchGroupedReduceOperator");
    };
  }

  @Override
  StreamOperatorFactory<?> watched(Watch watch) {
    return behind(WatchedRollingChoice::new, watch);
  }

  @Override
  Scope scope() {
    return Scope.ROLLING;
  }
}
