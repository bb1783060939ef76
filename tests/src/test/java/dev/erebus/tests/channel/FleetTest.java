package dev.erebus.tests.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.Erebus;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Cluster;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Many TaskManagers, each with a worker of its own, on a bucket that is far from them all. */
@Tag("full")
@Tag("any-flink")
class FleetTest {
  private static final int TASK_MANAGERS = 50;
  private static final Duration LATENCY = Duration.ofMillis(100);

  /**
   * With this variable it also counts requests for so many seconds, once the job has long been
   * idle.
   */
  private static final String IDLE_SECONDS = "EREBUS_FLEET_IDLE_SECONDS";

  @Test
  void everyTaskManagerIsHeardFrom() throws Exception {
    Site site = Site.onS3("presto", "s3p");
    Relay relay = Minio.get().relay;
    Cli cli = site.cli().with("AWS_ENDPOINT_URL", "http://127.0.0.1:" + relay.port());
    relay.delayRequests(LATENCY);
    JobClient job = start(site);
    try {
      Await.until("all have recorded", () -> cli.countRuns() == 1 && recorded(cli) == 1000);
      String firstStatus =
          "PUT .*/" + cli.newestJob().required("run").asText() + "/status/.*\\.0\\..*";
      assertThat(relay.requests.stream().filter(request -> request.matches(firstStatus)).distinct())
          .hasSize(TASK_MANAGERS);
      ask(cli, "at once");
      ask(cli, "again");
      if (System.getenv(IDLE_SECONDS) != null) {
        countIdleRequests(relay.requests, Long.parseLong(System.getenv(IDLE_SECONDS)));
        ask(cli, "after a quiet time");
      }
    } finally {
      relay.mend();
      job.cancel().get();
      Await.until("the job has ended", () -> job.getJobExecutionResult().isDone());
    }
  }

  private static JobClient start(Site site) throws Exception {
    Configuration configuration = Configuration.fromMap(Cluster.ON_LOOPBACK);
    configuration.setString("erebus.channel", site.location());
    configuration.setString("minicluster.number-of-taskmanagers", "" + TASK_MANAGERS);
    configuration.setString("taskmanager.numberOfTaskSlots", "1");
    configuration.setString("taskmanager.memory.network.min", "4mb");
    configuration.setString("taskmanager.memory.network.max", "4mb");
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.createLocalEnvironment(TASK_MANAGERS, configuration);
    Erebus.attach(env);
    Events events = new Events();
    events.dropped(IntStream.range(0, 1000).toArray()).watermark(999);
    Event.keepPositive(events.playIn(env)).sinkTo(new DiscardingSink<>()).name("K");
    return env.executeAsync("fleet");
  }

  private static long recorded(Cli cli) {
    return cli.newestJob().required("recorded").asLong();
  }

  private static void ask(Cli cli, String when) {
    long start = System.nanoTime();
    cli.ask("id % 10 = 0", 0, 1000).hasVerdict("missing").has("F", "complete", 100);
    System.out.printf("Asked %s, it answered in %.1f s%n", when, (System.nanoTime() - start) / 1e9);
  }

  private static void countIdleRequests(List<String> requests, long seconds)
      throws InterruptedException {
    Thread.sleep(Duration.ofMinutes(5).toMillis());
    int before = requests.size();
    Thread.sleep(seconds * 1000);
    System.out.printf(
        "Idle, it makes %,d requests a day%n", (requests.size() - before) * 86_400L / seconds);
  }
}
