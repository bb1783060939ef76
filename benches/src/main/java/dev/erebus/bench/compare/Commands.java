package dev.erebus.bench.compare;

import dev.erebus.bench.run.BenchException;
import java.io.IOException;
import picocli.CommandLine;

/** How the command lines here treat arguments and failures. */
public final class Commands {
  private static final int ERROR_STATUS = 2;

  private Commands() {}

  public static CommandLine of(Object command) {
    return new CommandLine(command)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(
            (fault, arguments) -> fail(fault.getMessage() + " (see --help)"))
        .setExecutionExceptionHandler(
            (failure, line, parsed) -> {
              if (!(failure instanceof BenchException || failure instanceof IOException)) {
                failure.printStackTrace();
              }
              return fail(
                  failure instanceof BenchException ? failure.getMessage() : failure.toString());
            });
  }

  public static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new BenchException(otherwise);
    }
  }

  private static int fail(String message) {
    System.err.println("error: " + message);
    return ERROR_STATUS;
  }
}
