package dev.erebus.examples.lr;

/** A spot on an expressway. It is never changed once made, so tuples and keys may share one. */
public final class Place {
  public int xway;

  /** 0 is the entry ramp, 1 to 3 are the travel lanes, and 4 is the exit ramp. */
  public int lane;

  public int dir;

  /** The mile, from 0 to 99. */
  public int seg;

  /** Feet from the western end. */
  public int pos;

  public Place() {}

  public Place(int xway, int lane, int dir, int seg, int pos) {
    this.xway = xway;
    this.lane = lane;
    this.dir = dir;
    this.seg = seg;
    this.pos = pos;
  }

  @Override
  public boolean equals(Object other) {
    if (!(other instanceof Place)) {
      return false;
    }
    Place that = (Place) other;
    return pos == that.pos
        && xway == that.xway
        && lane == that.lane
        && dir == that.dir
        && seg == that.seg;
  }

  @Override
  public int hashCode() {
    return ((pos * 31 + xway) * 31 + lane) * 31 + dir;
  }

  @Override
  public String toString() {
    return ("{\"xway\":" + xway)
        + (",\"lane\":" + lane)
        + (",\"dir\":" + dir)
        + (",\"seg\":" + seg)
        + (",\"pos\":" + pos)
        + "}";
  }
}
