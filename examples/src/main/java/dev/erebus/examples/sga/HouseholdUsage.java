package dev.erebus.examples.sga;

/** The mean of a household's load readings over a minute, in watts. */
public final class HouseholdUsage {
  public int house;
  public int household;
  public double usage;

  public HouseholdUsage() {}

  public HouseholdUsage(int house, int household, double usage) {
    this.house = house;
    this.household = household;
    this.usage = usage;
  }
}
