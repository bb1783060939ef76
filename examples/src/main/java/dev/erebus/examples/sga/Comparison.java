package dev.erebus.examples.sga;

/** A plug's load beside its household's mean. One that reaches the sink is an alert. */
public final class Comparison {
  public int house;
  public int household;
  public int plug;
  public long plugUsage;
  public double householdUsage;
  public double diff;

  public Comparison() {}

  public Comparison(
      int house, int household, int plug, long plugUsage, double householdUsage, double diff) {
    this.house = house;
    this.household = household;
    this.plug = plug;
    this.plugUsage = plugUsage;
    this.householdUsage = householdUsage;
    this.diff = diff;
  }

  /** One line of JSON, as the sink writes it. */
  @Override
  public String toString() {
    return ("{\"house\":" + house)
        + (",\"household\":" + household)
        + (",\"plug\":" + plug)
        + (",\"plugUsage\":" + plugUsage)
        + (",\"householdUsage\":" + householdUsage)
        + (",\"diff\":" + diff)
        + "}";
  }
}
