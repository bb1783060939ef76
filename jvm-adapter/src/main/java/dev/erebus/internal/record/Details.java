package dev.erebus.internal.record;

/** What is recorded beside a tuple. A writer reads it at each append. */
public final class Details {
  public Object key;
  public long watermark;
  public Object winner;
}
