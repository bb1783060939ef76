package dev.erebus.internal.flink;

import dev.erebus.internal.capture.Holdings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;

/** All the code that Flink hands an operator's input tuples to, any of which could change them. */
final class HeldCode {
  private static final List<String> WINDOW_PARTS = List.of("windowAssigner", "trigger", "evictor");

  private HeldCode() {}

  /** Its entries in a request for analysis. */
  static Map<String, Object> of(StreamGraph graph, StreamNode node) {
    Map<String, Object> code = new HashMap<>();
    code.put("reuses_objects", graph.getExecutionConfig().isObjectReuseEnabled());
    if (!node.getInEdges().isEmpty()) {
      code.put("in_operator", Holdings.of(node.getOperatorFactory()));
      code.put("on_the_way", Holdings.of(onTheWay(graph, node)));
    }
    return code;
  }

  /** What gets a tuple before the operator's functions do. */
  private static List<Object> onTheWay(StreamGraph graph, StreamNode node) {
    List<Object> found = new ArrayList<>(Arrays.asList(node.getStatePartitioners()));
    for (StreamEdge edge : node.getInEdges()) {
      found.add(edge.getPartitioner());
      StreamNode feeder = graph.getStreamNode(edge.getSourceId());
      if (Recognition.taggedSide(feeder) >= 0) {
        feeder.getInEdges().forEach(untagged -> found.add(untagged.getPartitioner()));
      }
    }
    Object factory = node.getOperatorFactory();
    Object operator =
        factory instanceof SimpleOperatorFactory
            ? ((SimpleOperatorFactory<?>) factory).getOperator()
            : factory;
    WINDOW_PARTS.forEach(part -> found.add(Reflection.path(operator, part)));
    return found;
  }
}
