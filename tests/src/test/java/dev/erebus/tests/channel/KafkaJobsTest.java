package dev.erebus.tests.channel;

import static dev.erebus.tests.follow.Messages.order;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.follow.Messages;
import dev.erebus.tests.follow.Messages.Order;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.KafkaSources;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Stream;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Jobs that read and write Kafka with Flink's own connectors. */
@Tag("full")
class KafkaJobsTest {
  private static final String[] ORDERS = {
    order("id", "o-1", "sale", 5),
    order("id", "o-2", "sale", "1.5"),
    order("id", "o-3", "test", 7),
    order("id", "o-4", "sale", 9)
  };

  @TempDir Path folder;

  private final String servers = "127.0.0.1:" + Broker.get().port;

  static Stream<KafkaSources> sources() {
    return Stream.of(KafkaSources.values());
  }

  private String topicOf(String... messages) {
    String topic = Site.newName();
    Broker.await(Broker.get().admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all());
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", servers), new StringSerializer(), new StringSerializer())) {
      Stream.of(messages)
          .forEach(text -> Broker.await(producer.send(new ProducerRecord<>(topic, text))));
    }
    return topic;
  }

  private Queue<String> readOrders(Job job, KafkaSources source, String topic) {
    return job.sink(
        source
            .read(job.env, servers, topic, new Decoder())
            .filter(order -> !order.kind.equals("test"))
            .name("Real"));
  }

  @ParameterizedTest
  @MethodSource("sources")
  void aSkippedMessageAndADroppedTupleShowTheirOffsets(KafkaSources source) {
    String topic = topicOf(ORDERS);
    try (Job job = new Job(folder)) {
      Queue<String> results = readOrders(job, source, topic);
      job.start();
      Await.until("the topic is read", () -> results.size() == 2);

      Answer skipped = job.cli.ask("orderId = 'o-2'");

      skipped
          .hasVerdict("missing")
          .shows("/because/kind", "skipped", "/likely/0/samples/0/tuple/value", ORDERS[1])
          .shows("/likely/0/samples/0/kafka/topic", topic, "/likely/0/samples/0/kafka/offset", 1)
          .shows("/sources/0/endpoint/names/0", topic);
      assertThat(skipped.json.at("/because/location").asText()).startsWith("KafkaJobsTest.java:");
      assertThat(skipped.json.at("/because/text").asText())
          .contains("because its decoder emitted nothing. ");
      job.cli
          .ask("orderId = 'o-3'")
          .showsAt("Real", "/samples/0/kafka/offset", 2, "/samples/0/kafka/partition", 0);
      job.cli.ask("orderId = 'o-9'").shows("/because/kind", "never_came");
    }
  }

  @ParameterizedTest
  @MethodSource("sources")
  void aDecoderThatThrowsIsToldWithItsMessage(KafkaSources source) {
    String topic = topicOf(ORDERS[0], "o-7 is no JSON", ORDERS[3]);
    try (Job job = new Job(folder)) {
      readOrders(job, source, topic);
      assertThatThrownBy(job::run).hasStackTraceContaining("no brace");

      Answer answer = job.cli.ask("orderId = 'o-4'");

      answer.shows(
          "/because/kind",
          "failed",
          "/failures/0/tuple/value",
          "o-7 is no JSON",
          "/failures/0/kafka/offset",
          1);
      assertThat(answer.json.at("/failures/0/location").asText()).startsWith("KafkaJobsTest.java:");
    }
  }

  @Test
  void aTupleThatADecoderMayHaveKeptHasNoOffset() {
    String topic = topicOf(ORDERS[2], ORDERS[0], ORDERS[3]);
    try (Job job = new Job(folder)) {
      Queue<String> results =
          job.sink(KafkaSources.SOURCE.read(job.env, servers, topic, new Lagging()));
      job.start();
      Await.until("the topic is read", () -> results.size() == 2);

      job.cli.ask("orderId = 'o-3'").hasVerdict("met").showsAt("K", "/samples/0/kafka", "");
    }
  }

  @Test
  void redactionKeepsARawMessageOut() {
    String topic = topicOf(ORDERS);
    try (Job job = new Job(folder, "erebus.redact=amount")) {
      Queue<String> results = readOrders(job, KafkaSources.SOURCE, topic);
      job.start();
      Await.until("the topic is read", () -> results.size() == 2);

      Answer answer =
          Await.value(
              () -> job.cli.ask("orderId = 'o-2'"),
              it -> it.json.at("/sources/0/read").asInt() == 4);

      answer.shows("/because/kind", "skipped", "/because/grade", "possible");
      assertThat(job.cli.run("text", "ask", "orderId = 'o-2'").out())
          .contains("offset 1")
          .doesNotContain("body");
      assertThat(job.cli.run("json", "find", "o-2").json().required("verdict").asText())
          .isEqualTo("unknown");
    }
  }

  @Test
  void aRecordIsFollowedIntoTheJobThatWritesTheTopic() {
    String raw = topicOf(ORDERS[0], ORDERS[2], ORDERS[3]);
    String clean = topicOf();
    try (Job first = new Job(folder);
        Job second = new Job(folder)) {
      KafkaSources.SOURCE
          .read(first.env, servers, raw, new SimpleStringSchema())
          .filter(text -> !text.matches(".*te.t.*"))
          .name("NoTests")
          .sinkTo(
              KafkaSink.<String>builder()
                  .setBootstrapServers(servers)
                  .setRecordSerializer(
                      KafkaRecordSerializationSchema.builder()
                          .setTopic(clean)
                          .setValueSerializationSchema(new SimpleStringSchema())
                          .build())
                  .build());
      first.name = "cleaning";
      first.start();
      Queue<String> results = readOrders(second, KafkaSources.SOURCE, clean);
      second.start();
      Await.until("both jobs have passed the orders on", () -> results.size() == 2);

      JsonNode found = second.cli.run("json", "find", "o-4").succeeded().json();

      second
          .cli
          .ask("orderId = 'o-3'")
          .shows("/because/kind", "upstream", "/because/at", "NoTests");
      assertThat(found.required("places"))
          .extracting(place -> place.get("at").asText())
          .containsExactly(clean, "K");
    }
  }

  /** It gives each order when the next one comes. */
  private static final class Lagging extends AbstractDeserializationSchema<Order> {
    private static final long serialVersionUID = 1L;
    private transient Order held;

    @Override
    public Order deserialize(byte[] message) {
      Order earlier = held;
      held = Messages.parse(new String(message, UTF_8), "id");
      return earlier;
    }
  }

  private static final class Decoder extends AbstractDeserializationSchema<Order> {
    private static final long serialVersionUID = 1L;
    private final String idKey = "id";

    @Override
    public Order deserialize(byte[] message) {
      if (message[0] != '{') {
        // This throws from within the JDK, whose classes the decoder holds too.
        Integer.parseInt("no brace");
      }
      return Messages.parse(new String(message, UTF_8), idKey);
    }
  }
}
