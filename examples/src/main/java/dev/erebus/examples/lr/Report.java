package dev.erebus.examples.lr;

/** A vehicle's message: its position if the type is 0, and otherwise a request. */
public final class Report {
  public int type;
  public int vid;
  public int speed;
  public Place pos;

  public Report() {}

  public Report(int type, int vid, int speed, Place pos) {
    this.type = type;
    this.vid = vid;
    this.speed = speed;
    this.pos = pos;
  }
}
