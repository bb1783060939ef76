package dev.erebus.internal.record;

/** What is recorded beside a tuple. A writer reads it at each append. */
public final class Details {
  public Object key;
  public long watermark;
  public Object winner;

  /** How many tuples the subtask had taken. */
  public long order;

  /** The bounds of a window, or the timestamps of an interval join's pair. */
  public long first;

  public long last;

  /** Which of a join's pairs it is. */
  public long pair;

  /** How many tuples a join's window held. */
  public long size;
}
