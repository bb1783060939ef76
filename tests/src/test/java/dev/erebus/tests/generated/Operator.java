package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Flow.Order;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A node of a generated job: how Flink runs it, and how the model does. */
abstract class Operator {
  static final int MAIN = 0;
  static final int ASIDE = 1;

  /** What it does, in words. */
  final String description;

  // The generator sets these as it places the operator.
  String name;
  List<Flow> inputs = List.of();
  int parallelism = 1;
  boolean startsChain;

  private final List<List<Reader>> readersByOutput = List.of(new ArrayList<>(), new ArrayList<>());

  Operator(String description) {
    this.description = description;
  }

  /** One input of an operator. */
  record Reader(Operator operator, int side) {}

  final void read(Flow... flows) {
    inputs = List.of(flows);
    for (int side = 0; side < flows.length; side++) {
      for (Flow.Port port : flows[side].ports()) {
        port.operator().readers(port.output()).add(new Reader(this, side));
      }
    }
  }

  /** An input that reads the output twice is listed twice. */
  final List<Reader> readers(int output) {
    return readersByOutput.get(output);
  }

  /** Its state in one run of the model. */
  interface State {
    void take(int side, Stamped tuple);

    /** The watermark has risen to this. */
    default void advance(long watermark) {}

    /** The tuples that wait for a watermark. */
    default List<Fate> held() {
      return List.of();
    }
  }

  /** As rust-core/engine/src/model/kind/README.md tells operators apart. */
  abstract String kind();

  abstract DataStream<Item> addTo(List<DataStream<Item>> streams);

  abstract State start(Model.Effects effects);

  /**
   * Some of what it could give for a tuple, if its conditions held and other tuples were to suit.
   */
  abstract List<Output> couldGive(int side, Stamped tuple);

  /** Whether {@link #couldGive} is all that it could give. */
  boolean isFunctionOfOneTuple() {
    return false;
  }

  boolean waitsForWatermarks() {
    return false;
  }

  /** For how long after a window's end it may fire again. */
  int lateness() {
    return 0;
  }

  /** Whether tuples of any time may count as leading to a result. */
  boolean blursTime() {
    return false;
  }

  boolean hasSideOutput() {
    return false;
  }

  /** Whether the objects that it gives may also be in use elsewhere. */
  boolean sharesOutput() {
    return false;
  }

  /** The order of its output, where tuples reach it in the given one. */
  Order orderOfOutput(Order arriving) {
    return arriving;
  }

  @Override
  public String toString() {
    List<List<Flow.Port>> ports = inputs.stream().map(Flow::ports).toList();
    return "%s x%d%s <- %s: %s, %s"
        .formatted(
            name, parallelism, startsChain ? " (new chain)" : "", ports, kind(), description);
  }
}
