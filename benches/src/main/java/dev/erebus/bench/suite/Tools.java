package dev.erebus.bench.suite;

import dev.erebus.bench.run.BenchException;
import dev.erebus.bench.run.Dist;
import java.io.IOException;

/** Runs another benchmark harness in the checkout, with its output shown. */
final class Tools {
  private Tools() {}

  static void run(String... command) throws IOException, InterruptedException {
    int status =
        new ProcessBuilder(command).directory(Dist.CHECKOUT.toFile()).inheritIO().start().waitFor();
    if (status != 0) {
      throw new BenchException(command[0] + " failed with status " + status);
    }
  }
}
