package dev.erebus.examples.lr;

/** A summary of the reports that one vehicle made at speed 0 within two minutes. */
public final class Stop {
  public int vid;
  public int nReports;
  public Place lastPos;
  public boolean samePos;

  public Stop() {}

  public Stop(int vid, int nReports, Place lastPos, boolean samePos) {
    this.vid = vid;
    this.nReports = nReports;
    this.lastPos = lastPos;
    this.samePos = samePos;
  }
}
