package dev.erebus.internal.channel;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Kafka's own client, which joins no consumer group and commits no offset. As {@link JobsKafka}
 * loads it, it has no inner classes and uses nothing of ours but {@link Topics}.
 */
public final class KafkaTopics implements Topics {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration LONGEST_CLOSE = Duration.ofMillis(100);
  private static final Duration REFUSAL_STANDS = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Map<String, String> NEEDED =
      Map.of("cleanup.policy", "compact", "compression.type", "producer");

  /** Only a closed segment is compacted, and a status is superseded every second. */
  private static final Map<String, String> PROMPT_CLEANING =
      Map.of("segment.ms", "600000", "delete.retention.ms", "3600000");

  private final Map<String, Object> settings = new HashMap<>();
  private @Nullable Admin admin;
  private @Nullable Producer<String, byte[]> producer;
  private @Nullable Consumer<String, byte[]> consumer;
  private @Nullable RuntimeException refusal;
  private long refusedAt;

  /** Each client ignores the settings that are for the others. */
  public KafkaTopics(Map<String, String> given) {
    String timeout = String.valueOf(TIMEOUT.toMillis());
    for (String key : List.of("request.timeout", "default.api.timeout", "max.block")) {
      settings.put(key + ".ms", timeout);
    }
    // A client logs each attempt to reach a broker that is down.
    settings.put("reconnect.backoff.max.ms", "5000");
    settings.put("metric.reporters", "");
    settings.put("buffer.memory", "2097152");
    settings.put("max.partition.fetch.bytes", "262144");
    settings.putAll(given);
    settings.putIfAbsent("delivery.timeout.ms", settings.get("request.timeout.ms"));
    // A client registers with JMX under its id, which must not be that of one of the job's.
    settings.put("client.id", given.getOrDefault("client.id", "erebus") + "-" + UUID.randomUUID());

    settings.keySet().removeAll(List.of("group.id", "group.protocol", "transactional.id"));
    settings.put("enable.metrics.push", "false");
    settings.put("acks", "all");
    settings.put("enable.idempotence", "false");
    settings.put("compression.type", "none");
    settings.put("batch.size", "0");
    settings.put("linger.ms", "0");
    settings.put("enable.auto.commit", "false");
    settings.put("auto.offset.reset", "none");
    settings.put("allow.auto.create.topics", "false");
    // A fetch that waits for records holds up the next request on its connection.
    settings.put("fetch.max.wait.ms", "0");
  }

  private Admin admin() {
    if (admin == null) {
      admin = make(() -> Admin.create(settings));
    }
    return admin;
  }

  private Producer<String, byte[]> producer() {
    if (producer == null) {
      producer =
          make(
              () ->
                  new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer()));
    }
    return producer;
  }

  private Consumer<String, byte[]> consumer() {
    if (consumer == null) {
      consumer =
          make(
              () ->
                  new KafkaConsumer<>(
                      settings, new StringDeserializer(), new ByteArrayDeserializer()));
    }
    return consumer;
  }

  /**
   * Each attempt writes all the client's settings to the job's log, so a failure stands a while.
   */
  private <T> T make(Supplier<T> client) {
    if (refusal != null && System.nanoTime() - refusedAt < REFUSAL_STANDS.toNanos()) {
      throw refusal;
    }
    try {
      return client.get();
    } catch (RuntimeException e) {
      refusal = e;
      refusedAt = System.nanoTime();
      throw e;
    }
  }

  private static <T> T await(Future<T> future) throws Exception {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception ? (Exception) e.getCause() : e;
    }
  }

  @Override
  public String ensure(List<String> topics) throws Exception {
    Map<String, KafkaFuture<TopicDescription>> described =
        admin().describeTopics(topics).topicNameValues();
    List<Object> ids = new ArrayList<>();
    for (String topic : topics) {
      try {
        try {
          ids.add(await(requireNonNull(described.get(topic))).topicId());
        } catch (UnknownTopicOrPartitionException e) {
          create(topic);
          ids.add(awaitId(topic));
        }
      } catch (AuthorizationException | PolicyViolationException e) {
        throw new IOException(
            "it may not see or create the topic "
                + topic
                + ". Create "
                + String.join(", ", topics)
                + ", each with one partition, cleanup.policy=compact and"
                + " compression.type=producer, and allow Read and Write on them",
            e);
      }
    }
    return ids.toString();
  }

  private void create(String topic) throws Exception {
    Map<String, String> preferred = new HashMap<>(NEEDED);
    preferred.putAll(PROMPT_CLEANING);
    try {
      create(topic, preferred);
    } catch (PolicyViolationException | InvalidConfigurationException e) {
      // Managed services limit these settings.
      create(topic, NEEDED);
    }
  }

  private void create(String topic, Map<String, String> configuration) throws Exception {
    NewTopic wanted = new NewTopic(topic, Optional.of(1), Optional.empty()).configs(configuration);
    try {
      await(admin().createTopics(List.of(wanted)).all());
    } catch (TopicExistsException expected) {
      // Another TaskManager was first.
    }
  }

  /** Brokers learn of a new topic a little after the controller. */
  private Object awaitId(String topic) throws Exception {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (true) {
      try {
        return requireNonNull(
                await(admin().describeTopics(List.of(topic)).allTopicNames()).get(topic))
            .topicId();
      } catch (RetriableException e) {
        if (System.nanoTime() - deadline > 0) {
          throw e;
        }
        Thread.sleep(POLL.toMillis());
      }
    }
  }

  @Override
  public List<String> expiring(List<String> topics) throws Exception {
    List<String> expiring = new ArrayList<>();
    for (String topic : topics) {
      ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
      try {
        Config config =
            await(
                requireNonNull(admin().describeConfigs(List.of(resource)).values().get(resource)));
        if (config.get("cleanup.policy").value().contains("delete")) {
          expiring.add(topic);
        }
      } catch (AuthorizationException | UnknownTopicOrPartitionException expected) {
        // DescribeConfigs is not among the permissions that we ask for.
      }
    }
    return expiring;
  }

  @Override
  public long append(String topic, String key, byte[] value) throws Exception {
    try {
      return await(producer().send(new ProducerRecord<>(topic, 0, key, value))).offset();
    } catch (RecordTooLargeException | RecordBatchTooLargeException e) {
      return -1;
    }
  }

  @Override
  public void remove(String topic, List<String> keys) throws Exception {
    for (String key : keys) {
      await(producer().send(new ProducerRecord<>(topic, 0, key, null)));
    }
  }

  @Override
  public long start(String topic) {
    TopicPartition partition = new TopicPartition(topic, 0);
    return requireNonNull(consumer().beginningOffsets(List.of(partition)).get(partition));
  }

  @Override
  public long end(String topic) {
    TopicPartition partition = new TopicPartition(topic, 0);
    return requireNonNull(consumer().endOffsets(List.of(partition)).get(partition));
  }

  @Override
  public void scan(String topic, long from, long until, Visitor visitor) throws IOException {
    TopicPartition partition = new TopicPartition(topic, 0);
    consumer().assign(List.of(partition));
    consumer().seek(partition, from);
    long movedAt = System.nanoTime();
    for (long position = from; position < until; ) {
      for (ConsumerRecord<String, byte[]> record : consumer().poll(POLL)) {
        if (record.offset() >= until
            || record.key() != null
                && !visitor.visit(record.offset(), record.key(), record.value())) {
          return;
        }
      }
      if (consumer().position(partition) > position) {
        position = consumer().position(partition);
        movedAt = System.nanoTime();
      } else if (System.nanoTime() - movedAt > TIMEOUT.toNanos()) {
        throw new IOException("timed out reading " + topic);
      }
    }
  }

  @Override
  public void disconnect() {
    if (consumer != null) {
      quietly(() -> consumer().close(LONGEST_CLOSE));
    }
    if (producer != null) {
      quietly(() -> producer().close(LONGEST_CLOSE));
    }
    if (admin != null) {
      quietly(() -> admin().close(LONGEST_CLOSE));
    }
    consumer = null;
    producer = null;
    admin = null;
  }

  /** A client that is closed on an interrupted thread gives up halfway. */
  private static void quietly(Runnable close) {
    boolean wasInterrupted = Thread.interrupted();
    try {
      close.run();
    } catch (RuntimeException | LinkageError expected) {
      // The others must still be closed.
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
