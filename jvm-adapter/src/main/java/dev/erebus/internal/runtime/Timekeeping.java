package dev.erebus.internal.runtime;

/** What the engine has tuples stamped with. */
enum Timekeeping {
  EVENT,
  ARRIVAL,
  /** Their arrival, until a timestamp or a watermark shows that the job has event time. */
  EITHER
}
