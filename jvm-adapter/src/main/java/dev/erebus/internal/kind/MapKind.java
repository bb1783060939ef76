package dev.erebus.internal.kind;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.flink.Node;
import dev.erebus.internal.operator.WatchedMap;
import dev.erebus.internal.runtime.Watch;
import java.util.Optional;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;

/**
 * A map or a projection. It drops nothing, so it is watched only for its mappings or as a sink's
 * text.
 */
final class MapKind extends Kind {
  private MapKind(Node node) {
    super("map", node);
  }

  static Optional<Kind> recognise(Node node) {
    return node.is("StreamMap", "StreamProject")
        ? Optional.of(new MapKind(node))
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
    return behind(WatchedMap::new, watch);
  }
}
