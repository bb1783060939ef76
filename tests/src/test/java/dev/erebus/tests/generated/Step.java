package dev.erebus.tests.generated;

/** One line of a job's script. */
sealed interface Step {
  /** A source gives a tuple. */
  record Give(Source source, Stamped tuple) implements Step {
    @Override
    public String toString() {
      return source.name + " gives " + tuple;
    }
  }

  /** A source gives a watermark. The greatest possible one is the end of its input. */
  record Mark(Source source, long watermark) implements Step {
    boolean isEnd() {
      return watermark == Long.MAX_VALUE;
    }

    @Override
    public String toString() {
      return source.name + (isEnd() ? " ends" : " gives the watermark " + watermark);
    }
  }

  /** What is done to the job as a whole. */
  enum Control implements Step {
    CHECKPOINT,
    /** The first source throws. */
    FAIL,
    /** The job has failed, and goes on from its checkpoint, or from nothing. */
    RESTART,
    /** Questions are asked while the job waits for more. */
    ASK,
    CANCEL
  }
}
