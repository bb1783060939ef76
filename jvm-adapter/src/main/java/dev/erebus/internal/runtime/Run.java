package dev.erebus.internal.runtime;

import dev.erebus.internal.bridge.NativePlanning;
import dev.erebus.internal.channel.Address;
import java.io.Serializable;

/** One submission of a job. It is made on the client, and travels in the watched operators. */
public final class Run implements Serializable {
  private static final long serialVersionUID = 1L;

  final String id;
  final Address channel;
  final String nativeDirectory;
  final byte[] plan;
  final Timekeeping timekeeping;

  /** {@code plan} is the engine's, and opaque here. {@code nativeDirectory} may be null. */
  public Run(String id, Address channel, String nativeDirectory, byte[] plan) {
    this.id = id;
    this.channel = channel;
    this.nativeDirectory = nativeDirectory;
    this.plan = plan.clone();
    this.timekeeping = Timekeeping.values()[NativePlanning.timekeeping(plan)];
  }
}
