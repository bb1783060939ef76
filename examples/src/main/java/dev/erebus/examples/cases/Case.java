package dev.erebus.examples.cases;

import dev.erebus.Erebus;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A small job from which a result is missing, and the question that shows why. */
public final class Case {
  public final String name;

  /** The arguments of {@code erebus ask}. */
  public final List<String> question;

  final String summary;
  private final Consumer<StreamExecutionEnvironment> job;

  Case(String name, String summary, Consumer<StreamExecutionEnvironment> job, String... question) {
    this.name = name;
    this.summary = summary;
    this.job = job;
    this.question = List.of(question);
  }

  /** A question about the first minute after noon. */
  static String[] inFirstMinute(String predicate) {
    return new String[] {predicate, "--from", "2024-05-06 12:00", "--to", "2024-05-06 12:01"};
  }

  public void build(StreamExecutionEnvironment env) {
    Erebus.attach(env);
    job.accept(env);
  }
}
