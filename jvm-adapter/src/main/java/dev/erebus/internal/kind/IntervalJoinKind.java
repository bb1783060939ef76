package dev.erebus.internal.kind;

import dev.erebus.internal.bridge.Json;
import dev.erebus.internal.flink.IntervalJoinParts;
import dev.erebus.internal.flink.Node;
import dev.erebus.internal.operator.WatchedIntervalJoin;
import dev.erebus.internal.runtime.Watch;
import java.util.Optional;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.jspecify.annotations.Nullable;

/** An interval join. */
final class IntervalJoinKind extends Kind {
  private final IntervalJoinParts<?, ?, ?> parts;

  private IntervalJoinKind(Node node, IntervalJoinParts<?, ?, ?> parts) {
    super("interval_join", node);
    this.parts = parts;
  }

  /** One whose interval is empty is left opaque. */
  static Optional<Kind> recognise(Node node) {
    if (!node.is("IntervalJoinOperator")) {
      return Optional.empty();
    }
    IntervalJoinParts<?, ?, ?> parts = new IntervalJoinParts<>(node.operator);
    return parts.lower <= parts.upper
        ? Optional.of(new IntervalJoinKind(node, parts))
        : Optional.empty();
  }

  @Override
  Json.Fields facts() {
    return new Json.Fields() {
      final long lower = parts.lower;
      final long upper = parts.upper;
      final @Nullable String leftLateTag = idOf(parts.leftLateTag);
      final @Nullable String rightLateTag = idOf(parts.rightLateTag);
    };
  }

  @Override
  StreamOperatorFactory<?> watched(Watch watch) {
    return replacedBy(new WatchedIntervalJoin<>(parts, watch), watch);
  }
}
