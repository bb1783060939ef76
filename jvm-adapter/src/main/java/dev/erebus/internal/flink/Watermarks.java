package dev.erebus.internal.flink;

import dev.erebus.internal.capture.CodeSearch;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;

/** What is known of where a job's watermarks come from, and of what waits for them. */
public final class Watermarks {
  private static final String STRATEGY = "watermarkStrategy";

  private Watermarks() {}

  /** Whether the node is a source whose input is known to end. */
  public static boolean end(Node source) {
    return isKnown(
        () ->
            source.is("StreamSource")
                ? Reflection.isFlinks(
                    sourceOf(source), "FromElementsFunction", "InputFormatSourceFunction")
                : ((Source<?, ?, ?>) sourceOf(source)).getBoundedness() == Boundedness.BOUNDED);
  }

  /** Whether a source or a timestamp assigner is known to give none. */
  public static boolean areLacking(Node origin) {
    return isKnown(
        () ->
            (origin.is("StreamSource") || givesNone(Reflection.get(origin.operator, STRATEGY)))
                && !(origin.isSource() && mayEmitItsOwn(sourceOf(origin))));
  }

  /** Whether a keyed function is known to set timers in event time. */
  public static boolean areAwaitedByTimers(Node keyed) {
    return isKnown(
        () ->
            keyed.functions().users().stream()
                .anyMatch(own -> CodeSearch.names(own, "registerEventTimeTimer")));
  }

  /** What cannot be read is not known, and then raises no alarm. */
  private static boolean isKnown(BooleanSupplier fact) {
    try {
      return fact.getAsBoolean();
    } catch (RuntimeException | LinkageError e) {
      return false;
    }
  }

  private static Object sourceOf(Node source) {
    if (!source.is("StreamSource", "SourceOperatorFactory")) {
      throw new IllegalStateException("it is a source of an unknown kind");
    }
    return Reflection.get(source.operator, source.is("StreamSource") ? "userFunction" : "source");
  }

  private static boolean mayEmitItsOwn(Object source) {
    return !Reflection.isFlinks(
            source,
            "DataGeneratorSource",
            "NumberSequenceSource",
            "FileSource",
            "KafkaSource",
            "FromElementsFunction",
            "FromIteratorFunction",
            "InputFormatSourceFunction")
        && CodeSearch.mayReach(source, "emitWatermark", "markIdle", "markAsTemporarilyIdle");
  }

  /** Whether it is {@code noWatermarks()}, with or without what can be added to a strategy. */
  private static boolean givesNone(Object strategy) {
    // A stream that goes idle holds no other back, which is how rules are often connected.
    if (Reflection.isFlinks(strategy, "WatermarkStrategyWithIdleness")) {
      return false;
    }
    return strategy.getClass() == WatermarkStrategy.noWatermarks().getClass()
        || Stream.of("baseStrategy", "strategy")
            .anyMatch(
                inner ->
                    Reflection.has(strategy, inner) && givesNone(Reflection.get(strategy, inner)));
  }
}
