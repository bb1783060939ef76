package dev.erebus.bench.suite;

import java.io.IOException;

/** A part of the suite that can run alone. */
interface Section {
  double expectedSeconds(Suite suite);

  void run(Suite suite) throws IOException, InterruptedException;
}
