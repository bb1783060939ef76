package dev.erebus.tests.launch;

import dev.erebus.tests.harness.Cluster;
import java.util.Arrays;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs a main class whose embedded Flink has one slot and stays on loopback. */
@SuppressWarnings("try") // None is ever made, let alone closed.
public final class OnLoopback extends StreamExecutionEnvironment {
  private OnLoopback() {}

  public static void main(String[] args) throws Exception {
    initializeContextEnvironment(
        given -> {
          Configuration configuration = Configuration.fromMap(Cluster.ON_LOOPBACK);
          Map.of(
                  "execution.target",
                  "local",
                  "execution.attached",
                  "true",
                  "parallelism.default",
                  "1")
              .forEach(configuration::setString);
          configuration.addAll(given);
          return new StreamExecutionEnvironment(configuration);
        });
    Class.forName(args[0])
        .getMethod("main", String[].class)
        .invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
  }
}
