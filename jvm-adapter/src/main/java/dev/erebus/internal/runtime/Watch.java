package dev.erebus.internal.runtime;

import dev.erebus.internal.record.TupleShape;
import java.io.Serializable;
import java.util.List;

/** What a watched operator needs in order to record: its place in the run, and its inputs. */
public final class Watch implements Serializable {
  private static final long serialVersionUID = 1L;

  final Run run;
  final int operator;
  final TupleShape[] inputs;

  public Watch(Run run, int operator, List<TupleShape> inputs) {
    this.run = run;
    this.operator = operator;
    this.inputs = inputs.toArray(new TupleShape[0]);
  }
}
