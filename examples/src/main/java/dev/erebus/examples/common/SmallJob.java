package dev.erebus.examples.common;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** An example that has one question to show. */
public abstract class SmallJob extends JobCommand {
  /** Adds the job's operators, and returns the arguments of {@code erebus ask}. */
  protected abstract List<String> addOperators(StreamExecutionEnvironment env);

  protected abstract String jobName();

  @Override
  final void execute() throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(settings());
    String question =
        addOperators(env).stream()
            .map(word -> word.matches("[\\w-]+") ? word : '"' + word + '"')
            .collect(Collectors.joining(" "));
    System.err.println(
        "While it runs or once it has ended, ask from this folder:\n  erebus ask " + question);
    env.execute(jobName());
  }
}
