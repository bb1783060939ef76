package dev.erebus.internal.kind;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.flink.Node;
import dev.erebus.internal.flink.Watermarks;
import java.util.Optional;

/** An assigner of timestamps and watermarks. It is only monitored. */
final class TimestampsKind extends Kind {
  private TimestampsKind(Node node) {
    super("timestamps", node);
  }

  static Optional<Kind> recognise(Node node) {
    return node.is("TimestampsAndWatermarksOperator", "TimestampsAndWatermarksOperatorFactory")
        ? Optional.of(new TimestampsKind(node))
        : Optional.empty();
  }

  @Override
  Json.Fields facts() {
    return new Json.Fields() {
      final boolean lacksWatermarks = Watermarks.areLacking(node);
    };
  }

  @Override
  public boolean passesTuplesOn() {
    return true;
  }
}
