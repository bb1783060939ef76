package dev.erebus.tests.generated;

import java.util.List;

/**
 * One place in a function where it may give a tuple.
 *
 * @param isGiven whether the function's condition held, so that it did give the row
 * @param madeOf the inputs that the row comes of; if empty, all those of the call
 */
record Part(int output, boolean isGiven, Row row, List<Row> madeOf) {
  static Part always(Row row) {
    return when(true, row);
  }

  static Part when(boolean isGiven, Row row) {
    return new Part(Operator.MAIN, isGiven, row, List.of());
  }

  static Part aside(boolean isGiven, Row row) {
    return new Part(Operator.ASIDE, isGiven, row, List.of());
  }

  Part of(Row... inputs) {
    return new Part(output, isGiven, row, List.of(inputs));
  }

  boolean comesOf(Row input) {
    return madeOf.isEmpty() || madeOf.contains(input);
  }

  Output at(long timestamp) {
    return new Output(output, row.at(timestamp));
  }

  /** What the parts make of one input, whether or not their conditions held. */
  static List<Output> outputsOf(Row input, List<Part> parts, long timestamp) {
    return parts.stream()
        .filter(part -> part.comesOf(input))
        .map(part -> part.at(timestamp))
        .toList();
  }
}
