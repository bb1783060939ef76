package dev.erebus.bench.run;

import java.util.ArrayList;
import java.util.List;

/** Shortens a job's standard error to what explains its failure. */
final class JobErrors {
  private static final int FRAMES_PER_CAUSE = 3;
  private static final int LINES = 30;

  private JobErrors() {}

  static String digest(String errors) {
    List<String> kept = new ArrayList<>();
    int frames = 0;
    for (String line : errors.lines().toList()) {
      frames = line.startsWith("\t") ? frames + 1 : 0;
      boolean isAnnouncement =
          line.startsWith("Erebus is watching")
              || line.startsWith("To ask it")
              || line.startsWith("  erebus ask ");
      if (frames <= FRAMES_PER_CAUSE && !isAnnouncement) {
        kept.add("  " + line);
      }
    }
    return String.join("\n", kept.subList(Math.max(0, kept.size() - LINES), kept.size()))
        + hint(errors);
  }

  private static String hint(String errors) {
    if (errors.contains("cannot be used when submitting a program")) {
      return "\nUse getExecutionEnvironment() in place of createLocalEnvironment().";
    }
    return errors.contains("ClassNotFoundException")
        ? "\n"
            + "--classpath must hold the job and Flink, with flink-clients; --flink 1.20 or 2.3"
            + " adds a Flink."
        : "";
  }
}
