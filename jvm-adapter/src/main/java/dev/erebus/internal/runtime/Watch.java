package dev.erebus.internal.runtime;

import dev.erebus.internal.record.TupleShape;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.util.OutputTag;

/** What an operator needs in order to record: its place in the run, and what passes through it. */
public final class Watch implements Serializable {
  private static final long serialVersionUID = 1L;

  /** What it takes and gives is recorded, for provenance. */
  public static final int HAS_LINKS = 1;

  /** Its code, or that of an operator chained after it, may change a tuple that it has taken. */
  public static final int MAY_CHANGE_INPUT = 2;

  /** It has mappings, which samples are to check. */
  public static final int HAS_MAPPINGS = 4;

  final Run run;
  final int operator;

  /** One for each probe. */
  transient TupleShape[] inputs;

  /** The main output and then the side outputs, as far as they are recorded. */
  private transient TupleShape[] outputs;

  transient TupleShape key;

  /** The key of the parcel in which those three travel. */
  private final String shapes;

  private final String[] tags;
  private final int traits;

  /**
   * {@code key} may be null. {@code tags} are the side outputs that are read, in the engine's
   * order. {@code traits} has those of the bits above that are true of the operator.
   */
  public Watch(
      Run run,
      int operator,
      List<TupleShape> inputs,
      List<TupleShape> outputs,
      TupleShape key,
      List<String> tags,
      int traits) {
    this.run = run;
    this.operator = operator;
    this.inputs = inputs.toArray(new TupleShape[0]);
    this.outputs = outputs.toArray(new TupleShape[0]);
    this.traits = traits;
    this.key = key;
    this.tags = tags.toArray(new String[0]);
    shapes = run.parcels.pack(new TupleShape[][] {this.inputs, this.outputs, {key}});
  }

  void unpackShapes() {
    TupleShape[][] unpacked = run.parcels.unpack(shapes);
    inputs = unpacked[0];
    outputs = unpacked[1];
    key = unpacked[2][0];
  }

  /** Runs it, and logs a fault with its {@code consequence}, such as "cannot follow a task". */
  public void safely(String consequence, Runnable action) {
    try {
      action.run();
    } catch (RuntimeException | Error e) {
      Faults.report(run, consequence, e);
    }
  }

  public boolean hasLinks() {
    return (traits & HAS_LINKS) != 0;
  }

  public boolean mayChangeInput() {
    return (traits & MAY_CHANGE_INPUT) != 0;
  }

  public boolean hasMappings() {
    return (traits & HAS_MAPPINGS) != 0;
  }

  /** Its place among the operators of the graph file. */
  public int operator() {
    return operator;
  }

  public boolean hasKey() {
    return key != null;
  }

  TupleShape shapeOf(Tap tap) {
    if (tap.reason == Reason.MADE || tap.reason == Reason.FIRED || tap.reason == Reason.GIVEN) {
      return outputs[Integer.numberOfTrailingZeros(tap.reached)];
    }
    return inputs[tap.side];
  }

  int outputs() {
    return outputs.length;
  }

  public int sides() {
    return inputs.length;
  }

  /** Whether these bits stand for every output that is read, so that no path lacks the tuple. */
  public boolean isEveryOutput(int reached) {
    return Integer.bitCount(reached) == tags.length + 1;
  }

  /** The bit that stands for a side output, or 0 if it is not read. Bit 0 is the main output. */
  public int bitOf(OutputTag<?> tag) {
    for (int at = 0; tag != null && at < Math.min(tags.length, Integer.SIZE - 1); at++) {
      if (tags[at].equals(tag.getId())) {
        return 2 << at;
      }
    }
    return 0;
  }
}
