package dev.erebus.tests.launch;

import dev.erebus.tests.harness.Cluster;
import java.net.URI;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/** Runs a job on each kind of environment that it can create. It takes a channel and a cluster. */
public final class OwnEnvironmentsJob {
  private OwnEnvironmentsJob() {}

  public static void main(String[] args) throws Exception {
    Configuration local = Configuration.fromMap(Cluster.ON_LOOPBACK);
    local.setString("erebus.channel", args[0]);
    run("local", StreamExecutionEnvironment.createLocalEnvironment(local));
    run("web", StreamExecutionEnvironment.createLocalEnvironmentWithWebUI(local));

    URI cluster = URI.create("http://" + args[1]);
    Configuration remote = Configuration.fromMap(Map.of("erebus.channel", args[0]));
    run(
        "remote",
        StreamExecutionEnvironment.createRemoteEnvironment(
            cluster.getHost(), cluster.getPort(), remote));

    remote.setString("execution.target", "remote");
    remote.setString("execution.attached", "true");
    remote.setString("rest.address", cluster.getHost());
    remote.setString("rest.port", "" + cluster.getPort());
    run("constructed", new StreamExecutionEnvironment(remote));
  }

  private static void run(String name, StreamExecutionEnvironment env) throws Exception {
    env.setParallelism(1);
    env.fromSequence(1, 4)
        .filter(number -> number % 2 == 0)
        .name("Even")
        .sinkTo(new DiscardingSink<>());
    env.execute(name);
  }
}
