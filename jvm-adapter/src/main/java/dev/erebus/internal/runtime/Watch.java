package dev.erebus.internal.runtime;

import dev.erebus.internal.record.TupleShape;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.util.OutputTag;

/** What an operator needs in order to record: its place in the run, and what passes through it. */
public final class Watch implements Serializable {
  private static final long serialVersionUID = 1L;

  final Run run;
  final int operator;

  /** One for each probe. */
  final TupleShape[] inputs;

  /** The main output and then the side outputs, as far as they are recorded. */
  private final TupleShape[] outputs;

  final TupleShape key;
  private final String[] tags;
  private final boolean hasLinks;

  /**
   * {@code key} may be null. {@code tags} are the side outputs that are read, in the engine's
   * order.
   */
  public Watch(
      Run run,
      int operator,
      List<TupleShape> inputs,
      List<TupleShape> outputs,
      TupleShape key,
      List<String> tags,
      boolean hasLinks) {
    this.run = run;
    this.operator = operator;
    this.inputs = inputs.toArray(new TupleShape[0]);
    this.outputs = outputs.toArray(new TupleShape[0]);
    this.hasLinks = hasLinks;
    this.key = key;
    this.tags = tags.toArray(new String[0]);
  }

  /** Whether what it takes and gives is recorded, for provenance. */
  public boolean hasLinks() {
    return hasLinks;
  }

  public boolean hasKey() {
    return key != null;
  }

  TupleShape shapeOf(Tap tap) {
    if (tap.reason == Reason.MADE || tap.reason == Reason.FIRED) {
      return outputs[Integer.numberOfTrailingZeros(tap.reached)];
    }
    return tap.reason == Reason.GIVEN ? outputs[0] : inputs[tap.side];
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
