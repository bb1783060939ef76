package dev.erebus.internal.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One fault may strike every operator of a run, so only the first in each JVM is logged loudly. */
final class Faults {
  private static final Logger LOG = LoggerFactory.getLogger(Faults.class);
  private static final int REMEMBERED = 64;
  private static final Deque<String> REPORTED = new ArrayDeque<>();

  private Faults() {}

  static void report(Run run, String consequence, Throwable cause) {
    if (isFirst(run.id)) {
      LOG.error("Erebus {}, and the job goes on: {}", consequence, cause.toString());
      LOG.debug("The stack trace of that fault follows", cause);
    } else {
      LOG.info("Erebus also {}: {}", consequence, cause.toString());
    }
  }

  /** The exception's message is left out, since it may hold a value that is redacted. */
  static void reportUnreadable(Run run, String attribute, Throwable cause) {
    if (isFirst(run.id + " unreadable")) {
      LOG.warn(
          "Erebus records {} as unknown whenever reading it throws an exception. It has thrown {}",
          attribute,
          cause.getClass().getName());
    }
  }

  /** Whether this JVM has not lately met that key. */
  static synchronized boolean isFirst(String key) {
    if (REPORTED.contains(key)) {
      return false;
    }
    if (REPORTED.size() == REMEMBERED) {
      REPORTED.removeFirst();
    }
    return REPORTED.add(key);
  }
}
