package dev.erebus.internal.runtime;

/** What the engine has tuples stamped with. It knows each by its ordinal. */
enum Timekeeping {
  EVENT,
  ARRIVAL,
  /** Their arrival, until a timestamp or a watermark shows that the job has event time. */
  EITHER
}
