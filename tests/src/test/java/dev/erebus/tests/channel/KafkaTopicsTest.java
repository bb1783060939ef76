package dev.erebus.tests.channel;

import static dev.erebus.tests.channel.ChannelContract.noise;
import static dev.erebus.tests.channel.ChannelContract.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.internal.channel.Channel;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is read of the topics, and what Kafka removes from them. */
@Tag("full")
@Tag("any-flink")
class KafkaTopicsTest {
  private static final int FEW_BYTES = 100_000;

  private final Broker broker = Broker.get();
  private final String prefix = Site.newName();
  private final Site site = Site.onKafka(prefix);
  @TempDir Path folder;

  static List<ConsumerRecord<String, String>> records(String topic) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", "127.0.0.1:" + Broker.get().port, "fetch.max.wait.ms", 0);
    TopicPartition partition = new TopicPartition(topic, 0);
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    try (KafkaConsumer<String, String> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(partition));
      consumer.seekToBeginning(List.of(partition));
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      while (consumer.position(partition) < end) {
        consumer.poll(Duration.ofMillis(100)).forEach(records::add);
      }
    }
    return records;
  }

  private void runJob() {
    try (Job job = site.job(folder)) {
      Events events = new Events().dropped(1, 2);
      job.filter(events);
      job.start();
      events.end();
      job.awaitEnd();
    }
  }

  @Test
  void neitherAWorkerNorTheCommandDownloadsWhatItDoesNotNeed() throws IOException {
    try (Channel writer = site.open()) {
      for (int file = 0; file < 5; file++) {
        write(writer, "old/history/" + file, noise(2_000_000));
      }
      for (int file = 0; file < 200; file++) {
        write(writer, "old/ends/" + file, noise(1000));
      }
    }

    broker.relay.bytesToClients.set(0);
    runJob();
    // The worker that sweeps the channel reads the index, as the command does, but none of the
    // data.
    assertThat(broker.relay.bytesToClients.getAndSet(0)).isBetween(200_000L, 200_000L + FEW_BYTES);

    new Cli(site.location(), Map.of()).ask("TRUE", 0, 9).has("F", "complete", 2);
    assertThat(broker.relay.bytesToClients.get()).isBetween(200_000L, 200_000L + FEW_BYTES);
  }

  @Test
  void compactionFreesWhatIsDeletedAndKeepsTheRest() throws IOException {
    runJob();
    String graph = site.cli().newestJob().required("run").asText() + "/graph.json";
    try (Channel channel = site.open()) {
      write(channel, "old/history/gone", noise(600_000));
      channel.deleteFolder("old");

      // A second worker's copy of a file, given up before its name was written.
      byte[] content = noise(600_000);
      write(channel, "twice/history/file", content);
      try {
        channel.write(
            "twice/history/file",
            out -> {
              out.write(content);
              throw new IOException("killed");
            });
      } catch (IOException expected) {
        assertThat(expected).hasMessage("killed");
      }

      broker.set(prefix, "max.compaction.lag.ms", "100");
      Await.until(
          "the data is compacted",
          () -> {
            Await.unchecked(() -> rollSegments(channel));
            List<String> keys =
                records(prefix + "-data").stream()
                    .filter(record -> record.value() != null)
                    .map(ConsumerRecord::key)
                    .toList();
            return keys.stream().noneMatch(key -> key.startsWith("old/"))
                && keys.stream().filter(key -> key.startsWith("twice/")).count() == 2;
          });
    }

    try (Channel channel = site.open()) {
      assertThat(channel.read("twice/history/file")).isEqualTo(noise(600_000));
      assertThat(channel.read(graph)).isNotEmpty();
      assertThat(channel.list("old")).isEmpty();
    }
    site.cli().ask("TRUE", 0, 9).hasVerdict("missing").has("F", "complete", 2);
  }

  private static Void rollSegments(Channel channel) throws IOException {
    write(channel, "tick/status/file", noise(2000));
    channel.delete("tick/status/file");
    return null;
  }

  @Test
  void topicsWhoseRecordsExpireAreWarnedOfAndServeAllTheSame() throws IOException {
    broker.create(prefix, Map.of("cleanup.policy", "delete"));
    try (Captured log = Captured.err();
        Channel channel = site.open()) {
      write(channel, "old/run.json", noise(10));
      write(channel, "old/graph.json", noise(2000));
      assertThat(log.text()).contains(prefix + "-data", "cleanup.policy=compact");
    }
    for (String topic : Broker.topics(prefix)) {
      RecordsToDelete all = RecordsToDelete.beforeOffset(1);
      Broker.await(broker.admin.deleteRecords(Map.of(new TopicPartition(topic, 0), all)).all());
    }

    runJob();
    assertThat(site.cli().countRuns()).isEqualTo(1);
    site.cli().ask("TRUE", 0, 9).hasVerdict("missing").has("F", "complete", 2);
  }

  @Test
  void theCommandCreatesNoTopic() {
    assertThat(site.cli().run("text", "jobs").err())
        .contains("does not exist", "no topic " + prefix + "-control");
    assertThat(Broker.await(broker.admin.listTopics().names()))
        .doesNotContainAnyElementsOf(Broker.topics(prefix));
  }
}
