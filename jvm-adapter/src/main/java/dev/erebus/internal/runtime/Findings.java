package dev.erebus.internal.runtime;

import dev.erebus.internal.bridge.NativePlanning;

/** What a run's plan says of each operator's code, as far as its recording depends on that. */
public final class Findings {
  private final byte[] mayChangeInputs;
  private final byte[] haveMappings;

  public Findings(Run run) {
    mayChangeInputs = NativePlanning.mayChangeInputs(run.plan());
    haveMappings = NativePlanning.haveMappings(run.plan());
  }

  /** True unless its own code is proven to leave its input as it is. */
  public boolean mayChangeInput(int operator) {
    return mayChangeInputs[operator] != 0;
  }

  public boolean hasMappings(int operator) {
    return haveMappings[operator] != 0;
  }
}
