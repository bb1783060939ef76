package dev.erebus.internal.kind;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.flink.Node;
import java.util.Optional;

/** Asynchronous I/O, ordered or not. */
final class AsyncCallKind extends Kind {
  private AsyncCallKind(Node node) {
    super("async_call", node);
  }

  static Optional<Kind> recognise(Node node) {
    return node.is("AsyncWaitOperatorFactory")
        ? Optional.of(new AsyncCallKind(node))
        : Optional.empty();
  }

  @Override
  Json.Fields facts() {
    return new Json.Fields() {};
  }
}
