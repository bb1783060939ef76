package dev.erebus.tests.launch;

import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** A job that knows nothing of Erebus. Its first argument says how it ends. */
public final class UneditedJob {
  private UneditedJob() {}

  public static void main(String[] args) throws Exception {
    System.out.println("arguments " + Arrays.toString(args));
    if (args[0].equals("throw")) {
      throw new IOException("its own");
    }
    if (args[0].equals("return")) {
      return;
    }
    Configuration configuration = new Configuration();
    Stream.of(args)
        .filter(word -> word.startsWith("-D"))
        .map(word -> word.substring(2).split("=", 2))
        .forEach(pair -> configuration.setString(pair[0], pair[1]));
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(configuration);
    env.setParallelism(1);
    env.fromSequence(1, 10)
        .filter(number -> number % 2 == 0)
        .name("Even")
        .map(number -> number * 10)
        .sinkTo(new DiscardingSink<>())
        .name("K");
    env.execute("unedited");
    if (args[0].equals("exit")) {
      System.exit(7);
    }
  }
}
