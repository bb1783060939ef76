package dev.erebus.internal.kind;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.flink.Node;
import dev.erebus.internal.operator.WatchedFilter;
import dev.erebus.internal.runtime.Watch;
import java.util.Optional;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/** A filter. */
final class FilterKind extends Kind {
  private FilterKind(Node node) {
    super("filter", node);
  }

  static Optional<Kind> recognise(Node node) {
    return node.is("StreamFilter") ? Optional.of(new FilterKind(node)) : Optional.empty();
  }

  @Override
  Json.Fields facts() {
    return new Json.Fields() {
      final boolean keepsState = node.mayKeepState();
    };
  }

  @Override
  public boolean passesTuplesOn() {
    return true;
  }

  @Override
  StreamOperatorFactory<?> watched(Watch watch) {
    return replacedBy(
        new WatchedFilter<>(((StreamFilter<?>) node.operator).getUserFunction(), watch), watch);
  }
}
