package dev.erebus.examples.sga;

/** One measurement by a smart plug. Plug ids are per household, and household ids per house. */
public final class Reading {

  /** Epoch milliseconds. */
  public long timestamp;

  /** Watts for a load reading; kilowatt-hours so far for a work reading. */
  public double usage;

  public boolean isLoad;
  public int plug;
  public int household;
  public int house;

  public Reading() {}

  public Reading(long timestamp, double usage, boolean isLoad, int plug, int household, int house) {
    this.timestamp = timestamp;
    this.usage = usage;
    this.isLoad = isLoad;
    this.plug = plug;
    this.household = household;
    this.house = house;
  }
}
