package dev.erebus.examples.lr;

import java.util.Arrays;

/** The vehicles that stand at one place. Two or more are an accident. */
public final class Standstill {
  public Place pos;

  /** In ascending order. */
  public int[] vids;

  public int count;

  public Standstill() {}

  public Standstill(Place pos, int[] vids) {
    this.pos = pos;
    this.vids = vids;
    this.count = vids.length;
  }

  /** One line of JSON, as the sink writes it. */
  @Override
  public String toString() {
    return "{\"pos\":" + pos + ",\"vids\":" + Arrays.toString(vids) + ",\"count\":" + count + "}";
  }
}
