package dev.erebus.internal.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One fault may stop every operator of a run, so only the first in each JVM is an error. */
final class Faults {
  private static final Logger LOG = LoggerFactory.getLogger(Faults.class);
  private static final int REMEMBERED_RUNS = 64;
  private static final Deque<String> REPORTED = new ArrayDeque<>();

  private Faults() {}

  static synchronized void report(Run run, String consequence, Throwable cause) {
    if (REPORTED.contains(run.id)) {
      LOG.info("Erebus also {}: {}", consequence, cause.toString());
      return;
    }
    if (REPORTED.size() == REMEMBERED_RUNS) {
      REPORTED.removeFirst();
    }
    REPORTED.addLast(run.id);
    LOG.error("Erebus {}, and the job goes on: {}", consequence, cause.toString());
    LOG.debug("Where it happened", cause);
  }
}
