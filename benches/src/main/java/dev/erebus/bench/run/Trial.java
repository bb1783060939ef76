package dev.erebus.bench.run;

import java.io.IOException;

/** Something that can be run once more, in a fresh JVM. */
@FunctionalInterface
public interface Trial {
  Run run() throws IOException, InterruptedException;
}
