package dev.erebus.examples.car;

/** A summary of several sightings of one object. */
public final class Alert {
  /** The label that the branch which made this looks for. */
  public String target;

  public String key;
  public String label;
  public int count;
  public double minX = Double.POSITIVE_INFINITY;
  public double minY = Double.POSITIVE_INFINITY;
  public double minZ = Double.POSITIVE_INFINITY;

  public Alert() {}

  Alert(String target) {
    this.target = target;
  }

  Alert add(Sighting sighting) {
    key = sighting.key;
    label = sighting.label;
    count++;
    minX = Math.min(minX, sighting.x);
    minY = Math.min(minY, sighting.y);
    minZ = Math.min(minZ, sighting.z);
    return this;
  }

  /** One line of JSON, as the sink writes it. The reader admits no key that needs escaping. */
  @Override
  public String toString() {
    return ("{\"target\":\"" + target)
        + ("\",\"key\":\"" + key)
        + ("\",\"label\":\"" + label)
        + ("\",\"count\":" + count)
        + (",\"minX\":" + minX)
        + (",\"minY\":" + minY)
        + (",\"minZ\":" + minZ)
        + "}";
  }
}
