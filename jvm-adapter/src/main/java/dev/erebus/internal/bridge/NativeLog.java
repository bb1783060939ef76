package dev.erebus.internal.bridge;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes the Rust library's log records to SLF4J. */
public final class NativeLog {
  private static final Logger LOG = LoggerFactory.getLogger("dev.erebus.engine");
  private static final int ERROR = 1;
  private static final int WARN = 2;
  private static final int INFO = 3;
  private static final int DEBUG = 4;

  private NativeLog() {}

  static void start() {
    Native.startLogging(LOG.isDebugEnabled() ? DEBUG : LOG.isInfoEnabled() ? INFO : WARN);
  }

  public static void drain() {
    for (byte[] next = Native.nextLogRecord(); next != null; next = Native.nextLogRecord()) {
      String message = new String(next, 1, next.length - 1, UTF_8);
      if (next[0] == ERROR) {
        LOG.error(message);
      } else if (next[0] == WARN) {
        LOG.warn(message);
      } else if (next[0] == INFO) {
        LOG.info(message);
      } else {
        LOG.debug(message);
      }
    }
  }
}
