package dev.erebus.bench.agent;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes a line every 100 ms: epoch microseconds, source tuples, CPU ns and peak resident bytes.
 */
final class Sampler {
  private static final long PERIOD_MILLIS = 100;
  private static final Path STATUS = Path.of("/proc/self/status");

  private final OperatingSystemMXBean system =
      (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
  private final ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();

  /** Time is monotonic, yet comparable with the parent's clock and with the times of files. */
  private final long epochMicrosAtZero =
      System.currentTimeMillis() * 1000 - System.nanoTime() / 1000;

  private Sampler() {}

  static void start(Path file) {
    Thread thread = new Thread(() -> new Sampler().writeTo(file), "compare-sampler");
    thread.setDaemon(true);
    thread.start();
  }

  private void writeTo(Path file) {
    try (Writer out = Files.newBufferedWriter(file)) {
      while (parent.isAlive()) {
        long tuples = SourceCounters.total();
        long micros = epochMicrosAtZero + System.nanoTime() / 1000;
        out.write(
            micros
                + " "
                + tuples
                + " "
                + system.getProcessCpuTime()
                + " "
                + peakResidentBytes()
                + "\n");
        out.flush();
        Thread.sleep(PERIOD_MILLIS);
      }
    } catch (IOException | InterruptedException e) {
      e.printStackTrace();
    }
    // Nobody is measuring any more, and the job may never end by itself.
    Runtime.getRuntime().halt(1);
  }

  /** 0 where there is no /proc. */
  private static long peakResidentBytes() throws IOException {
    if (Files.exists(STATUS)) {
      for (String line : Files.readAllLines(STATUS)) {
        if (line.startsWith("VmHWM:")) {
          return 1024
              * Long.parseLong(line.substring("VmHWM:".length(), line.indexOf("kB")).strip());
        }
      }
    }
    return 0;
  }
}
