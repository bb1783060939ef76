package dev.erebus.examples.common;

/** How the predicates of the paper's Table 1 bound {@code rowtime}. */
public enum TimeRanges {
  AS_IN_PAPER,

  /** Covers input of any length, so that a predicate stays active throughout a benchmark. */
  STRETCHED;

  /** The condition to use in place of one of the paper's. */
  public String of(String inPaper) {
    return this == AS_IN_PAPER ? inPaper : "rowtime >= 0";
  }

  /** The same, for input whose clock starts at 0. The end is excluded. */
  public String minutes(int from, int to) {
    return of("rowtime >= " + from * 60_000L + " AND rowtime < " + to * 60_000L);
  }
}
