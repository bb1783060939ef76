package dev.erebus.examples.common;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The main method of an example that has one question to show. */
public final class SmallJob {
  private SmallJob() {}

  /** {@code build} adds the job's operators, and returns the arguments of {@code erebus ask}. */
  public static void run(
      String name,
      List<Option> options,
      String[] commandLine,
      BiFunction<StreamExecutionEnvironment, Arguments, List<String>> build)
      throws Exception {
    try {
      Arguments arguments = Arguments.parse(options, commandLine);
      Configuration configuration = Configuration.fromMap(Map.of("parallelism.default", "1"));
      configuration.addAll(arguments.settings());
      StreamExecutionEnvironment env =
          StreamExecutionEnvironment.getExecutionEnvironment(configuration);
      String question =
          build.apply(env, arguments).stream()
              .map(word -> word.matches("[\\w-]+") ? word : '"' + word + '"')
              .collect(Collectors.joining(" "));
      System.err.println(
          "While it runs or once it has ended, ask from this folder:\n  erebus ask " + question);
      env.execute(name);
    } catch (IllegalArgumentException refusal) {
      System.err.println("error: " + refusal.getMessage());
      System.exit(2);
    }
  }
}
