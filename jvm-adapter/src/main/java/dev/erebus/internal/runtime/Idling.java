package dev.erebus.internal.runtime;

/** Knows whether its input is marked idle. Any thread may ask. */
public interface Idling {
  boolean isIdle();
}
