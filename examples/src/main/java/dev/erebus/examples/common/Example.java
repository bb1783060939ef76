package dev.erebus.examples.common;

import dev.erebus.examples.source.Feed;
import dev.erebus.examples.source.FeedSource;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;

/**
 * What the example jobs share: the command line, the source S and the sink K.
 *
 * @param <T> the source's tuples
 */
public abstract class Example<T> {
  private static final int BAD_INPUT_STATUS = 2;
  private static final int MAX_PARALLELISM = 1 << 15;

  private static final String ASK = "erebus.ask";

  protected static final Option TUPLES =
      Option.withValue("--tuples", "N", "generate exactly so many source tuples");

  private static final Option SEED = Option.withValue("--seed", "N", "generator seed (default 1)");
  private static final Option PREDICATE =
      Option.withValue("--predicate", "F|P1|P2|T", "ask FALSE, a predicate of the paper, or TRUE");
  private static final Option LATENCY =
      Option.withValue("--latency", "FILE", "with --rate, write the results' latency there");
  private static final Option PARALLELISM =
      Option.withValue("--parallelism", "N", "subtasks per operator (default 1)");
  private static final Option RATE =
      Option.withValue("--rate", "TUPLES_PER_SECOND", "slow the source down (default: full speed)");
  private static final Option OUTPUT =
      Option.withValue("--output", "DIR", "write results there, or 'none' (default: print them)");
  private static final Option OBJECT_REUSE =
      Option.flag("--object-reuse", "do not copy tuples between chained operators");
  private static final Option HELP = Option.flag("--help", "print this text");

  private final String name;
  private final String summary;
  private final List<Option> options = new ArrayList<>();

  protected Example(String name, String summary, Option... ownOptions) {
    this.name = name;
    this.summary = summary;
    options.addAll(List.of(ownOptions));
    options.addAll(
        List.of(SEED, TUPLES, PREDICATE, PARALLELISM, RATE, LATENCY, OUTPUT, OBJECT_REUSE, HELP));
  }

  /** Chooses the input. */
  protected abstract Feed<T> feed(Arguments arguments);

  /** Adds the operators between S and K. */
  public abstract DataStream<?> query(DataStream<T> source);

  /** The query's first predicate in Table 1 of the paper. */
  protected abstract String p1(TimeRanges ranges, Arguments arguments);

  protected abstract String p2(TimeRanges ranges, Arguments arguments);

  /** Whether results wait for a watermark. If not, no two tuples may share a timestamp. */
  protected boolean isWindowed() {
    return true;
  }

  protected static long seed(Arguments arguments) {
    return arguments.wholeNumber(SEED, Long.MIN_VALUE, Long.MAX_VALUE, 1);
  }

  protected static long tuples(Arguments arguments, long fallback) {
    return arguments.wholeNumber(TUPLES, 0, Long.MAX_VALUE, fallback);
  }

  /** Whether the input option is given, in which case no generator's option may be. */
  protected static boolean readsFile(Arguments arguments, Option input, Option... ofGenerator) {
    List<Option> excluded = new ArrayList<>(List.of(SEED, TUPLES));
    excluded.addAll(List.of(ofGenerator));
    for (Option option : excluded) {
      if (arguments.has(input) && arguments.has(option)) {
        throw new BadInputException(option + " is for generated input; drop it or " + input);
      }
    }
    return arguments.has(input);
  }

  /** What {@code --predicate} asks on this command line. */
  public final String predicate(String... commandLine) {
    return predicate(Arguments.parse(options, commandLine));
  }

  private String predicate(Arguments arguments) {
    TimeRanges ranges = arguments.has(TUPLES) ? TimeRanges.STRETCHED : TimeRanges.AS_IN_PAPER;
    String chosen = arguments.text(PREDICATE).orElse("");
    switch (chosen) {
      case "F":
        return "FALSE";
      case "P1":
        return p1(ranges, arguments);
      case "P2":
        return p2(ranges, arguments);
      case "T":
        return "TRUE";
      default:
        throw new BadInputException(PREDICATE + " takes F, P1, P2 or T, not '" + chosen + "'");
    }
  }

  /**
   * Builds the job that this command line describes, ready for {@code execute()}.
   *
   * @throws BadInputException if an argument or the input is faulty
   */
  public final StreamExecutionEnvironment build(String... commandLine) {
    Arguments arguments = Arguments.parse(options, commandLine);
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(configuration(arguments));
    double rate = arguments.positiveNumber(RATE).orElse(FeedSource.UNTHROTTLED);
    Feed<T> feed = feed(arguments);
    feed.checkStart();
    Optional<LatencyProbe> probe = latencyProbe(arguments);
    if (probe.isPresent()) {
      env.registerJobListener(probe.get());
      feed = probe.get().timed(feed, isWindowed());
    }

    // The source stamps its records and emits its own watermarks.
    DataStream<T> source =
        env.fromSource(
                new FeedSource<>(feed, rate), WatermarkStrategy.noWatermarks(), "S", feed.type())
            .setParallelism(1);
    addSink(query(source), arguments.text(OUTPUT), probe);
    return env;
  }

  /** Runs the job to its end and returns the exit status. Help and refusals go to the streams. */
  public final int run(PrintStream out, PrintStream err, String... commandLine) throws Exception {
    List<String> words = List.of(commandLine);
    if (words.contains(HELP.name) || words.contains("-h")) {
      printHelp(out);
      return 0;
    }
    try {
      build(commandLine).execute(name);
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

  private static Optional<LatencyProbe> latencyProbe(Arguments arguments) {
    if (arguments.has(LATENCY) && !arguments.has(RATE)) {
      throw new BadInputException(LATENCY + " needs " + RATE + ": at full speed it times queues");
    }
    return arguments.text(LATENCY).map(LatencyProbe::new);
  }

  private Configuration configuration(Arguments arguments) {
    Configuration configuration = new Configuration();
    // A tuple type that would fall back to Kryo fails at once instead of running slowly.
    configuration.set(PipelineOptions.GENERIC_TYPES, false);
    configuration.set(CoreOptions.DEFAULT_PARALLELISM, 1);
    configuration.addAll(arguments.settings());
    if (arguments.has(PREDICATE)) {
      if (configuration.containsKey(ASK)) {
        throw new BadInputException(PREDICATE + " sets " + ASK + "; give only one of them");
      }
      configuration.setString(ASK, predicate(arguments));
    }
    if (arguments.has(PARALLELISM)) {
      int parallelism = (int) arguments.wholeNumber(PARALLELISM, 1, MAX_PARALLELISM, 1);
      configuration.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    }
    if (arguments.has(OBJECT_REUSE)) {
      configuration.set(PipelineOptions.OBJECT_REUSE, true);
    }
    return configuration;
  }

  private static <R> void addSink(
      DataStream<R> results, Optional<String> output, Optional<LatencyProbe> probe) {
    Sink<R> sink =
        probe.isPresent() ? ResultSinks.timed(output, probe.get()) : ResultSinks.of(output);
    results.sinkTo(sink).name("K");
  }

  private void printHelp(PrintStream out) {
    out.println(name + ": " + summary);
    out.println();
    options.forEach(option -> out.println(option.helpLine()));
    out.println(Option.withValue("--erebus.KEY", "VALUE", "an Erebus setting").helpLine());
    out.println(Option.flag("-Dkey=value", "any Flink or Erebus setting").helpLine());
  }

  private static int refuse(PrintStream err, Exception cause) {
    err.println("error: " + cause.getMessage());
    return BAD_INPUT_STATUS;
  }
}
