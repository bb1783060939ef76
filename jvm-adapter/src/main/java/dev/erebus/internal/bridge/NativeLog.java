package dev.erebus.internal.bridge;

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

  /** The library logs nothing before the first call. */
  public static void drain() {
    Input records =
        new Input(
            Native.drainLog(LOG.isDebugEnabled() ? DEBUG : LOG.isInfoEnabled() ? INFO : WARN));
    for (int left = records.nextInt(); left > 0; left--) {
      int level = records.nextInt();
      String message = records.nextText();
      if (level == ERROR) {
        LOG.error(message);
      } else if (level == WARN) {
        LOG.warn(message);
      } else if (level == INFO) {
        LOG.info(message);
      } else {
        LOG.debug(message);
      }
    }
  }
}
