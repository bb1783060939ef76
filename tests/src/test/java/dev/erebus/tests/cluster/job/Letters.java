package dev.erebus.tests.cluster.job;

import java.io.File;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Fills history fast: no two of its tuples are alike, and each takes a kilobyte. */
public final class Letters {
  private Letters() {}

  public record Letter(long id, String text) {}

  /** Its argument is the {@link Gate}'s folder. */
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    Counting.upTo(new Gate(new File(args[0])), env)
        .map(id -> new Letter(id, id + "x".repeat(1024)))
        .filter(letter -> letter.id() % 3 != 0)
        .name("F")
        .sinkTo(new DiscardingSink<>())
        .name("K");
    env.execute("letters");
  }
}
