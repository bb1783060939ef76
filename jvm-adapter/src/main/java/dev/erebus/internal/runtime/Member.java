package dev.erebus.internal.runtime;

/** What keeps a worker running, and waits for its own last word to be written before it leaves. */
interface Member {
  /** Called by the worker's thread, after each exchange with the channel. */
  boolean isFlushed(Worker owner);
}
