package dev.erebus.internal.flink;

import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * An environment's list of transformations that also remembers those removed from it. Only they
 * know each stream's type, and Flink clears the list before it submits a job.
 */
final class Transformations extends AbstractList<Transformation<?>> {
  private final List<Transformation<?>> current;
  private final List<Transformation<?>> ever;

  Transformations(List<Transformation<?>> current) {
    this.current = current;
    ever = new ArrayList<>(current);
  }

  /** By the id that a transformation shares with its node in the stream graph. */
  StreamTypes types(StreamGraph graph) {
    StreamTypes types = new StreamTypes();
    Set<Integer> seen = new HashSet<>();
    Deque<Transformation<?>> open = new ArrayDeque<>(ever);
    while (!open.isEmpty()) {
      Transformation<?> next = open.pop();
      if (seen.add(next.getId())) {
        open.addAll(next.getInputs());
        if (graph.getStreamNode(next.getId()) != null) {
          types.add(next);
        }
      }
    }
    return types;
  }

  @Override
  public void add(int index, Transformation<?> transformation) {
    current.add(index, transformation);
    ever.add(transformation);
  }

  @Override
  public Transformation<?> remove(int index) {
    return current.remove(index);
  }

  @Override
  public Transformation<?> get(int index) {
    return current.get(index);
  }

  @Override
  public int size() {
    return current.size();
  }
}
