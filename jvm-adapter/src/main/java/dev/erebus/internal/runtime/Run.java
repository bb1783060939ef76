package dev.erebus.internal.runtime;

import dev.erebus.internal.bridge.NativePlanning;
import dev.erebus.internal.channel.Address;
import java.io.Serializable;
import org.apache.flink.configuration.Configuration;

/**
 * One submission of a job. It is made on the client, and travels in every operator. Its plan grows
 * with the job, so that travels once, in the job's configuration, which Flink stores with the job
 * and gives to every task.
 */
public final class Run implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String PLAN_KEY = "$internal.erebus.plan";

  final String id;
  final Address channel;
  final String nativeDirectory;
  final Timekeeping timekeeping;
  transient byte[] plan;

  /** {@code plan} is the engine's, and opaque here. {@code nativeDirectory} may be null. */
  public Run(String id, Address channel, String nativeDirectory, byte[] plan) {
    this.id = id;
    this.channel = channel;
    this.nativeDirectory = nativeDirectory;
    this.plan = plan.clone();
    this.timekeeping = Timekeeping.values()[NativePlanning.timekeeping(plan)];
  }

  /** On the client: puts the plan in, and returns what takes it out again. */
  public Runnable sendPlan(Configuration job) {
    job.setBytes(PLAN_KEY, plan);
    return () -> job.removeKey(PLAN_KEY);
  }

  /** On a TaskManager, before the operator that holds this watch is made. */
  public static void receivePlan(Watch watch, Configuration job) {
    watch.run.plan = job.getBytes(PLAN_KEY, new byte[0]);
  }
}
