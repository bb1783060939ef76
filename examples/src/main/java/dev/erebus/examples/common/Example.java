package dev.erebus.examples.common;

import dev.erebus.examples.source.Feed;
import dev.erebus.examples.source.FeedSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Option;

/**
 * What the example jobs share: their options, the source S and the sink K.
 *
 * @param <T> the source's tuples
 */
public abstract class Example<T> extends JobCommand {
  private static final int MAX_PARALLELISM = 1 << 15;

  private static final String ASK = "erebus.ask";

  @Option(names = "--seed", paramLabel = "N", description = "generator seed (default 1)")
  protected long seed = 1;

  @Option(
      names = "--tuples",
      paramLabel = "N",
      description = "generate exactly so many source tuples")
  private Long tuples;

  @Option(
      names = "--predicate",
      paramLabel = "F|P1|P2|T",
      description = "ask FALSE, a predicate of the paper, or TRUE")
  private String predicate;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "subtasks per operator (default 1)")
  private Integer parallelism;

  @Option(
      names = "--rate",
      paramLabel = "TUPLES_PER_SECOND",
      description = "slow the source down (default: full speed)")
  private double rate = FeedSource.UNTHROTTLED;

  @Option(
      names = "--latency",
      paramLabel = "FILE",
      description = "with --rate, write the results' latency there")
  private String latency;

  @Option(
      names = "--output",
      paramLabel = "DIR",
      description = "write results there, or 'none' (default: print them)")
  private String output;

  @Option(
      names = "--object-reuse",
      arity = "0",
      description = "do not copy tuples between chained operators")
  private boolean reusesObjects;

  private final String name;

  protected Example(String name) {
    this.name = name;
  }

  /** Chooses the input. */
  protected abstract Feed<T> feed();

  /** Adds the operators between S and K. */
  public abstract DataStream<?> query(DataStream<T> source);

  /** The query's first predicate in Table 1 of the paper. */
  protected abstract String p1(TimeRanges ranges);

  protected abstract String p2(TimeRanges ranges);

  /** Whether results wait for a watermark. If not, no two tuples may share a timestamp. */
  protected boolean isWindowed() {
    return true;
  }

  /** How many tuples to generate. */
  protected final long tuples(long fallback) {
    long count = tuples == null ? fallback : tuples;
    requireRange("--tuples", count, 0, Long.MAX_VALUE);
    return count;
  }

  /** Whether {@code --input} is given, in which case no generator's option may be. */
  protected final boolean readsFile(String... ownGeneratorOptions) {
    List<String> excluded = new ArrayList<>(List.of("--seed", "--tuples"));
    excluded.addAll(List.of(ownGeneratorOptions));
    for (String option : excluded) {
      require(
          !(has("--input") && has(option)), option + " is for generated input; drop it or --input");
    }
    return has("--input");
  }

  /** What {@code --predicate} asks on this command line. */
  public final String predicate(String... commandLine) {
    parse(commandLine);
    return chosenPredicate();
  }

  private String chosenPredicate() {
    TimeRanges ranges = tuples == null ? TimeRanges.AS_IN_PAPER : TimeRanges.STRETCHED;
    switch (predicate) {
      case "F":
        return "FALSE";
      case "P1":
        return p1(ranges);
      case "P2":
        return p2(ranges);
      case "T":
        return "TRUE";
      default:
        throw new BadInputException("--predicate takes F, P1, P2 or T, not '" + predicate + "'");
    }
  }

  /**
   * Builds the job that this command line describes, ready for {@code execute()}.
   *
   * @throws BadInputException if an argument or the input is faulty
   */
  public final StreamExecutionEnvironment build(String... commandLine) {
    parse(commandLine);
    return job();
  }

  @Override
  final void execute() throws Exception {
    job().execute(name);
  }

  private StreamExecutionEnvironment job() {
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(configuration());
    require(rate > 0, "--rate takes a number above 0, not '" + rate + "'");
    require(
        latency == null || has("--rate"), "--latency needs --rate: at full speed it times queues");
    Feed<T> feed = feed();
    feed.checkStart();
    Optional<LatencyProbe> probe = Optional.ofNullable(latency).map(LatencyProbe::new);
    if (probe.isPresent()) {
      env.registerJobListener(probe.get());
      feed = probe.get().timed(feed, isWindowed());
    }

    // The source stamps its records and emits its own watermarks.
    DataStream<T> source =
        env.fromSource(
                new FeedSource<>(feed, rate), WatermarkStrategy.noWatermarks(), "S", feed.type())
            .setParallelism(1);
    addSink(query(source), Optional.ofNullable(output), probe);
    return env;
  }

  private Configuration configuration() {
    Configuration configuration = new Configuration();
    // A tuple type that would fall back to Kryo fails at once instead of running slowly.
    configuration.set(PipelineOptions.GENERIC_TYPES, false);
    configuration.addAll(settings());
    if (predicate != null) {
      require(
          !configuration.containsKey(ASK), "--predicate sets " + ASK + "; give only one of them");
      configuration.setString(ASK, chosenPredicate());
    }
    if (parallelism != null) {
      requireRange("--parallelism", parallelism, 1, MAX_PARALLELISM);
      configuration.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    }
    if (reusesObjects) {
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
}
