package dev.erebus.internal.flink;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.functions.InvalidTypesException;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.jspecify.annotations.Nullable;

/** What each node gives and is keyed by. The stream graph itself has only serializers. */
public final class StreamTypes {
  private final Map<Integer, TypeInformation<?>> outputs = new HashMap<>();
  private final Map<Integer, TypeInformation<?>> keys = new HashMap<>();

  void add(Transformation<?> transformation) {
    keys.put(
        transformation.getId(),
        (TypeInformation<?>) Reflection.path(transformation, "stateKeyType"));
    try {
      outputs.put(transformation.getId(), transformation.getOutputType());
    } catch (InvalidTypesException e) {
      outputs.put(transformation.getId(), null);
    }
  }

  /** The type of the node's main output, or null if it is not known. */
  public @Nullable TypeInformation<?> outputOf(StreamNode node) {
    return outputs.get(node.getId());
  }

  public @Nullable TypeInformation<?> keyOf(StreamNode node) {
    return keys.get(node.getId());
  }
}
