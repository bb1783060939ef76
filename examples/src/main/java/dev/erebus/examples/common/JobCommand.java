package dev.erebus.examples.common;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.util.ExceptionUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** A job that is started from a command line. A subclass declares its options as picocli fields. */
@Command(
    usageHelpWidth = 100,
    abbreviateSynopsis = true,
    footer = {
      "",
      "  -Dkey=value           any Flink or Erebus setting",
      "  --erebus.KEY VALUE    an Erebus setting"
    })
public abstract class JobCommand {
  private static final int BAD_INPUT_STATUS = 2;

  /** Described in the footer, because picocli would list it as -D=key=value. */
  @Option(names = "-D", paramLabel = "key=value", hidden = true)
  private Map<String, String> settings;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "print this text")
  private boolean wantsHelp;

  /** Kept between parses, because it knows the defaults to which it resets the fields. */
  private CommandLine parser;

  /** Runs the job that the parsed options describe, to its end. */
  abstract void execute() throws Exception;

  /** Runs the job to its end and returns the exit status. Help and refusals go to the streams. */
  public final int run(PrintStream out, PrintStream err, String... commandLine) throws Exception {
    try {
      parse(commandLine);
      if (wantsHelp) {
        printHelp(out);
      } else {
        execute();
      }
      return 0;
    } catch (IllegalArgumentException | IllegalConfigurationException refusal) {
      return refuse(err, refusal);
    } catch (Exception failure) {
      // A row that is malformed far into a file is only met by the running job.
      return refuse(
          err,
          ExceptionUtils.findThrowable(failure, BadInputException.class)
              .orElseThrow(() -> failure));
    }
  }

  protected final void runAsMain(String... commandLine) throws Exception {
    int status = run(System.out, System.err, commandLine);
    if (status != 0) {
      System.exit(status);
    }
  }

  protected void printHelp(PrintStream out) {
    parser.usage(out);
  }

  /** Fills the option fields. The last of a repeated option counts. */
  final void parse(String... commandLine) {
    if (parser == null) {
      parser = new CommandLine(this).setExpandAtFiles(false).setOverwrittenOptionsAllowed(true);
    }
    try {
      for (var option :
          parser.parseArgs(withErebusOptionsAsSettings(commandLine)).matchedOptions()) {
        require(!option.originalStringValues().contains(""), option.longestName() + " is empty");
      }
    } catch (ParameterException e) {
      throw new BadInputException(e.getMessage() + " (see --help)");
    }
  }

  /**
   * Rewrites --erebus.KEY VALUE as -Derebus.KEY=VALUE, since picocli's options have fixed names.
   */
  private static String[] withErebusOptionsAsSettings(String... commandLine) {
    List<String> words = new ArrayList<>();
    for (Iterator<String> rest = List.of(commandLine).iterator(); rest.hasNext(); ) {
      String word = rest.next();
      if (word.startsWith("--erebus.") && !word.contains("=")) {
        String value = rest.hasNext() ? rest.next() : null;
        require(
            value != null && !value.startsWith("--"),
            "a value is missing; write " + word + " VALUE");
        word += "=" + value;
      }
      words.add(word.replaceFirst("^--erebus\\.", "-Derebus."));
    }
    return words.toArray(String[]::new);
  }

  /** The command line's settings, with one subtask per operator unless they say otherwise. */
  final Configuration settings() {
    Configuration configuration = new Configuration().set(CoreOptions.DEFAULT_PARALLELISM, 1);
    if (settings != null) {
      settings.forEach(configuration::setString);
    }
    return configuration;
  }

  /** Whether the command line names this option. */
  protected final boolean has(String option) {
    return parser.getParseResult().hasMatchedOption(option);
  }

  protected static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new BadInputException(otherwise);
    }
  }

  protected static void requireRange(String option, long value, long min, long max) {
    require(
        value >= min && value <= max,
        option + " takes a whole number from " + min + " to " + max + ", not '" + value + "'");
  }

  private static int refuse(PrintStream err, Exception cause) {
    err.println("error: " + cause.getMessage());
    return BAD_INPUT_STATUS;
  }
}
