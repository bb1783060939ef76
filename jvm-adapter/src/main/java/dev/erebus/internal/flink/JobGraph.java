package dev.erebus.internal.flink;

import dev.erebus.internal.capture.Captures;
import dev.erebus.internal.record.Redaction;
import dev.erebus.internal.record.TupleShape;
import dev.erebus.internal.runtime.Findings;
import dev.erebus.internal.runtime.Run;
import dev.erebus.internal.runtime.Watch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;

/**
 * A job's operators as its author thinks of them: without the maps that Flink adds before a join,
 * or the committers that it adds after a sink.
 */
public final class JobGraph {
  private final StreamGraph graph;
  private final StreamTypes types;
  private final Redaction redaction;
  private final List<StreamNode> nodes = new ArrayList<>();
  private final List<Recognition> recognitions = new ArrayList<>();
  private final Map<Integer, String> names = new HashMap<>();
  private final Map<Integer, TupleShape> outputs = new HashMap<>();

  public JobGraph(StreamGraph graph, StreamTypes types, Redaction redaction) {
    this.redaction = redaction;
    this.graph = graph;
    this.types = types;
    Set<StreamNode> afterSinks = new HashSet<>();
    graph.getStreamNodes().stream()
        .filter(Recognition::isSink)
        .forEach(sink -> addDownstream(sink, afterSinks));
    graph.getStreamNodes().stream()
        .filter(node -> !afterSinks.contains(node) && Recognition.taggedSide(node) < 0)
        .sorted(Comparator.comparingInt(StreamNode::getId))
        .forEach(nodes::add);
    Set<String> taken = new HashSet<>();
    for (StreamNode node : nodes) {
      recognitions.add(new Recognition(node, sidesOf(node).size() == 2));
      String plain = undecorated(node);
      String name = plain;
      for (int repeat = 2; !taken.add(name); repeat++) {
        name = plain + "#" + repeat;
      }
      names.put(node.getId(), name);
    }
  }

  /** Has the operators record what provenance needs. */
  public void link() {
    for (int at = 0; at < nodes.size(); at++) {
      recognitions.get(at).link(nodes.get(at));
    }
  }

  /** The operators of the graph file. */
  public List<Map<String, Object>> describe() {
    List<Map<String, Object>> operators = new ArrayList<>();
    for (int at = 0; at < nodes.size(); at++) {
      StreamNode node = nodes.get(at);
      Map<String, Object> operator = new LinkedHashMap<>(recognitions.get(at).facts);
      operator.put("name", names.get(node.getId()));
      operator.put("uid", node.getTransformationUID());
      operator.put("parallelism", node.getParallelism() > 0 ? node.getParallelism() : null);
      operator.put("inputs", describeInputs(node, recognitions.get(at)));
      TupleShape key = keyOf(at);
      operator.put("key_type", key == null ? null : key.type());
      if (!Set.of("filter", "timestamps", "sink").contains(operator.get("kind"))) {
        operator.put("output", outputOf(node).schema());
      }
      operators.add(operator);
    }
    return operators;
  }

  /** For each operator, its functions and the Java side of its streams; null where that fails. */
  public List<Map<String, Object>> code(Captures captures) {
    List<Map<String, Object>> requests = new ArrayList<>();
    for (int at = 0; at < nodes.size(); at++) {
      try {
        requests.add(code(nodes.get(at), recognitions.get(at), captures));
      } catch (RuntimeException | LinkageError e) {
        requests.add(null);
      }
    }
    return requests;
  }

  private Map<String, Object> code(StreamNode node, Recognition recognition, Captures captures) {
    Map<String, Object> request = recognition.code(node, captures);
    request.putAll(HeldCode.of(graph, node));
    request.put(
        "inputs",
        sidesOf(node).values().stream()
            .map(edges -> shapeOf(edges.get(0)).inJava())
            .collect(Collectors.toList()));
    request.put("output", Recognition.isSink(node) ? null : outputOf(node).inJava());
    Map<String, Object> sideOutputs = new HashMap<>();
    node.getOutEdges().stream()
        .filter(edge -> edge.getOutputTag() != null)
        .forEach(edge -> sideOutputs.put(edge.getOutputTag().getId(), shapeOf(edge).inJava()));
    request.put("side_outputs", sideOutputs);
    return request;
  }

  /**
   * Replaces the factories of the operators, all or none, and changes nothing else.
   *
   * @return what undoes that
   */
  public Runnable instrument(Run run, byte[] roles) {
    Findings findings = new Findings(run);
    Map<StreamNode, StreamOperatorFactory<?>> originals = new HashMap<>();
    Map<StreamNode, StreamOperatorFactory<?>> replacements = new HashMap<>();
    for (int at = 0; at < nodes.size(); at++) {
      StreamNode node = nodes.get(at);
      List<TupleShape> probes = new ArrayList<>();
      sidesOf(node).values().forEach(edges -> probes.add(shapeOf(edges.get(0))));
      if (recognitions.get(at).facts.get("kind").equals("keyed")) {
        probes.add(outputOf(node));
      }
      int traits = traitsOf(at, findings);
      boolean recordsOutput = (traits & (Watch.HAS_LINKS | Watch.HAS_MAPPINGS)) != 0;
      List<TupleShape> given = recordsOutput ? outputsOf(node) : List.of();
      Watch watch = new Watch(run, at, probes, given, keyOf(at), tagsOf(node), traits);
      originals.put(node, node.getOperatorFactory());
      replacements.put(node, recognitions.get(at).instrumented(watch, roles[at]));
    }
    install(replacements);
    return () -> install(originals);
  }

  /** The bits that {@link Watch} takes. */
  private int traitsOf(int at, Findings findings) {
    // With one output, a tuple is recorded only if nothing was passed on that another could change.
    boolean sharesTuples =
        graph.getExecutionConfig().isObjectReuseEnabled() && !tagsOf(nodes.get(at)).isEmpty();
    return (recognitions.get(at).hasLinks() ? Watch.HAS_LINKS : 0)
        | (findings.mayChangeInput(at) || sharesTuples ? Watch.MAY_CHANGE_INPUT : 0)
        | (findings.hasMappings(at) ? Watch.HAS_MAPPINGS : 0);
  }

  static void install(Map<StreamNode, StreamOperatorFactory<?>> factories) {
    factories.forEach((node, factory) -> Reflection.set(node, "operatorFactory", factory));
  }

  /** Null where none is recorded. There is no telling which attributes a key is made of. */
  private TupleShape keyOf(int at) {
    if (!recognitions.get(at).recordsKeys) {
      return null;
    }
    return redaction.isEmpty()
        ? TupleShape.of(types.keyOf(nodes.get(at)))
        : TupleShape.redactedValue();
  }

  /** In the engine's order, which is by code point. */
  private static List<String> tagsOf(StreamNode node) {
    return node.getOutEdges().stream()
        .map(StreamEdge::getOutputTag)
        .filter(Objects::nonNull)
        .map(tag -> tag.getId())
        .distinct()
        .sorted(Comparator.comparing(tag -> tag.codePoints().toArray(), Arrays::compare))
        .collect(Collectors.toList());
  }

  private static String routeOf(StreamEdge edge) {
    if (edge.getPartitioner().isBroadcast()) {
      return "broadcast";
    }
    return edge.getPartitioner() instanceof ForwardPartitioner ? "forward" : null;
  }

  private List<Map<String, Object>> describeInputs(StreamNode node, Recognition recognition) {
    List<Map<String, Object>> inputs = new ArrayList<>();
    SortedMap<Integer, List<StreamEdge>> sides = sidesOf(node);
    sides.forEach(
        (side, edges) -> {
          for (StreamEdge edge : edges) {
            Map<String, Object> input = new LinkedHashMap<>();
            input.put("from", names.get(edge.getSourceId()));
            input.put("route", routeOf(edge));
            input.putAll(recognition.inputFacts.get(Math.min(side, 1)));
            if (sides.size() > 1) {
              input.put(
                  "side", sides.size() > 2 ? "input" + (side + 1) : side == 0 ? "left" : "right");
            }
            if (edge.getOutputTag() != null) {
              input.put("tag", edge.getOutputTag().getId());
              input.put("schema", shapeOf(edge).schema());
            }
            inputs.add(input);
          }
        });
    return inputs;
  }

  /** The edges into each of a node's inputs, counted from 0. */
  private SortedMap<Integer, List<StreamEdge>> sidesOf(StreamNode node) {
    SortedMap<Integer, List<StreamEdge>> sides = new TreeMap<>();
    for (StreamEdge edge : node.getInEdges()) {
      StreamNode feeder = graph.getStreamNode(edge.getSourceId());
      int tagged = Recognition.taggedSide(feeder);
      int side = tagged >= 0 ? tagged : Math.max(edge.getTypeNumber() - 1, 0);
      sides
          .computeIfAbsent(side, unused -> new ArrayList<>())
          .addAll(tagged >= 0 ? feeder.getInEdges() : List.of(edge));
    }
    return sides;
  }

  private TupleShape shapeOf(StreamEdge edge) {
    StreamNode from = graph.getStreamNode(edge.getSourceId());
    if (edge.getOutputTag() == null) {
      return outputOf(from);
    }
    return redaction.applyTo(
        TupleShape.of(edge.getOutputTag().getTypeInfo()),
        nodes.indexOf(from),
        1 + tagsOf(from).indexOf(edge.getOutputTag().getId()));
  }

  private List<TupleShape> outputsOf(StreamNode node) {
    List<TupleShape> shapes = new ArrayList<>(List.of(outputOf(node)));
    for (String tag : tagsOf(node)) {
      node.getOutEdges().stream()
          .filter(edge -> edge.getOutputTag() != null && edge.getOutputTag().getId().equals(tag))
          .findFirst()
          .ifPresent(edge -> shapes.add(shapeOf(edge)));
    }
    return shapes;
  }

  private TupleShape outputOf(StreamNode node) {
    TupleShape shape = outputs.get(node.getId());
    if (shape == null) {
      int at = nodes.indexOf(node);
      Object kind = recognitions.get(at).facts.get("kind");
      shape =
          kind.equals("filter") || kind.equals("timestamps")
              ? shapeOf(node.getInEdges().get(0))
              : redaction.applyTo(TupleShape.of(types.outputOf(node)), at, 0);
      outputs.put(node.getId(), shape);
    }
    return shape;
  }

  private void addDownstream(StreamNode node, Set<StreamNode> found) {
    for (StreamEdge edge : node.getOutEdges()) {
      StreamNode next = graph.getStreamNode(edge.getTargetId());
      if (found.add(next)) {
        addDownstream(next, found);
      }
    }
  }

  private static String undecorated(StreamNode node) {
    String name = String.valueOf(node.getOperatorName());
    if (Recognition.isSink(node)) {
      return name.replaceFirst("^Sink: ", "").replaceFirst(": Writer$", "");
    }
    return node.getInEdges().isEmpty() ? name.replaceFirst("^Source: ", "") : name;
  }
}
