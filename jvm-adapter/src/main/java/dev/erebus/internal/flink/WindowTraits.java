package dev.erebus.internal.flink;

import java.util.HashMap;
import java.util.Map;

/** What the graph file says of a window operator. */
final class WindowTraits {
  private WindowTraits() {}

  static Map<String, Object> of(WindowParts<?, ?, ?, ?, ?> parts) {
    boolean isGlobal = Reflection.isFlinks(parts.assigner, "GlobalWindows");
    boolean isProcessingTime = !isGlobal && !parts.assigner.isEventTime();
    Map<String, Object> facts = new HashMap<>();
    facts.put("window", parts.fixed == null ? null : parts.fixed.describe());
    facts.put("lateness", parts.assigner.isEventTime() ? parts.lateness : null);
    facts.put("processing_time", isProcessingTime);
    facts.put("timeless", isGlobal);
    facts.put("selects", parts.chooses() && parts.passesThrough());
    facts.put("pairs", parts.makesPairs());
    String unfired = unfired(parts, isProcessingTime);
    String leftOut = leftOut(parts);
    if (unfired != null && leftOut != null) {
      facts.put("unseen", unfired + "," + leftOut);
    } else {
      facts.put("unseen", unfired != null ? unfired : leftOut);
    }
    return facts;
  }

  /** For windows that are neither tumbling nor sliding. A session has no longest length. */
  static Map<String, Long> delay(Object assigner) {
    if (Reflection.isFlinks(assigner, "EventTimeSessionWindows")) {
      return Map.of("min", (Long) Reflection.get(assigner, "sessionTimeout") - 1);
    }
    boolean endsAfterItsTuples =
        Reflection.isFlinks(
            assigner,
            "DynamicEventTimeSessionWindows",
            "ProcessingTimeSessionWindows",
            "DynamicProcessingTimeSessionWindows",
            "TumblingEventTimeWindows",
            "TumblingProcessingTimeWindows");
    return endsAfterItsTuples ? Map.of("min", 0L) : Map.of();
  }

  private static String unfired(WindowParts<?, ?, ?, ?, ?> parts, boolean isProcessingTime) {
    if (!parts.firesByTime()) {
      return "unfired";
    }
    return isProcessingTime ? "open_at_end" : null;
  }

  private static String leftOut(WindowParts<?, ?, ?, ?, ?> parts) {
    if (parts.isFlatJoin()) {
      return "window_pairs";
    }
    return parts.mayLeaveOut() ? "window_tuples" : null;
  }
}
