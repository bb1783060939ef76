package dev.erebus.examples.car;

import org.apache.flink.api.common.functions.AggregateFunction;

/** AG1. */
final class SummariseBicycle implements AggregateFunction<Sighting, Alert, Alert> {
  private static final long serialVersionUID = 1L;

  @Override
  public Alert createAccumulator() {
    return new Alert(Sighting.BICYCLE);
  }

  @Override
  public Alert add(Sighting sighting, Alert alert) {
    return alert.add(sighting);
  }

  @Override
  public Alert merge(Alert one, Alert other) {
    throw new UnsupportedOperationException("sliding windows never merge");
  }

  @Override
  public Alert getResult(Alert alert) {
    return alert;
  }
}
