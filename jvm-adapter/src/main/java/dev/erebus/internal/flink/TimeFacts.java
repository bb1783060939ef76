package dev.erebus.internal.flink;

import dev.erebus.internal.capture.Calls;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;

/** What the graph file says of where watermarks come from, and of what waits for them. */
final class TimeFacts {
  private static final String STRATEGY = "watermarkStrategy";

  private TimeFacts() {}

  /** What cannot be read is left out, and then raises no alarm. */
  static Map<String, Object> of(Object operator, Object kind) {
    Map<String, Object> facts = new HashMap<>();
    try {
      if (kind.equals("source")) {
        describeSource(operator, facts);
      } else if (kind.equals("timestamps") && givesNone(Reflection.get(operator, STRATEGY))) {
        facts.put("watermarks", false);
      } else if (kind.equals("keyed")) {
        facts.put(
            "event_timers",
            new Functions(operator)
                .users().stream().anyMatch(own -> Calls.names(own, "registerEventTimeTimer")));
      } else if (kind.equals("opaque")
          && !operator.getClass().getName().startsWith("org.apache.flink.streaming.api.")) {
        facts.put("watermarks", true);
      }
      return facts;
    } catch (RuntimeException | LinkageError e) {
      return Map.of();
    }
  }

  private static void describeSource(Object operator, Map<String, Object> facts) {
    boolean isLegacy = Reflection.isFlinks(operator, "StreamSource");
    if (!isLegacy && !Reflection.isFlinks(operator, "SourceOperatorFactory")) {
      return;
    }
    Object source = Reflection.get(operator, isLegacy ? "userFunction" : "source");
    facts.put(
        "bounded",
        isLegacy
            ? Reflection.isFlinks(source, "FromElementsFunction", "InputFormatSourceFunction")
            : ((Source<?, ?, ?>) source).getBoundedness() == Boundedness.BOUNDED);
    if ((isLegacy || givesNone(Reflection.get(operator, STRATEGY))) && !mayEmitItsOwn(source)) {
      facts.put("watermarks", false);
    }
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
        && Calls.mayReach(source, "emitWatermark", "markIdle", "markAsTemporarilyIdle");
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
