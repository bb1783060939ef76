package dev.erebus.internal.kind;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.flink.Node;

/** An operator that Erebus does not know, such as a user's own. */
final class OpaqueKind extends Kind {
  OpaqueKind(Node node) {
    super("opaque", node);
  }

  @Override
  Json.Fields facts() {
    return new Json.Fields() {
      final boolean isFlinks =
          node.operator.getClass().getName().startsWith("org.apache.flink.streaming.api.");
    };
  }
}
