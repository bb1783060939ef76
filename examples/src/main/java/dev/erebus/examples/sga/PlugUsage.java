package dev.erebus.examples.sga;

/** A plug's load at the start of a minute, in watts. */
public final class PlugUsage {
  public int house;
  public int household;
  public int plug;
  public double usage;

  public PlugUsage() {}

  public PlugUsage(int house, int household, int plug, double usage) {
    this.house = house;
    this.household = household;
    this.plug = plug;
    this.usage = usage;
  }
}
