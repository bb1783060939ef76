package dev.erebus.tests.generated;

/** What goes wrong with a job, apart from the tuples that it drops. */
enum Trouble {
  NONE,
  CANCELLED,
  /** A function throws, and the job does not restart. */
  CRASH,
  /** A function throws, and the job restarts past that tuple. */
  POISON_SKIPPED,
  /** A source throws once, and the sources give again what came after the checkpoint. */
  FAILOVER_WITH_REWIND,
  FAILOVER_WITHOUT_REWIND;

  boolean isPoison() {
    return this == CRASH || this == POISON_SKIPPED;
  }

  boolean rewinds() {
    return this != POISON_SKIPPED && this != FAILOVER_WITHOUT_REWIND;
  }
}
