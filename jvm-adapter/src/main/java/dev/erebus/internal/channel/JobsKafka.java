package dev.erebus.internal.channel;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/**
 * Links {@link KafkaTopics}, and no other class, to the Kafka client that the job itself uses.
 *
 * <p>From Flink's {@code lib/}, our classes cannot see a client in the job's jar. A second client
 * beside them would not do: Kafka registers its logins with the whole JVM, where the first copy to
 * come serves the others, and would break the job's own OAuth.
 */
final class JobsKafka extends ClassLoader {
  private static final String CLIENT = "org/apache/kafka/clients/admin/Admin.class";

  private JobsKafka(ClassLoader job) {
    super(job);
  }

  static boolean isVisibleTo(ClassLoader job) {
    return job.getResource(CLIENT) != null;
  }

  static Topics client(ClassLoader job, Map<String, String> settings)
      throws IOException, ReflectiveOperationException {
    byte[] code;
    try (InputStream file = KafkaTopics.class.getResourceAsStream("KafkaTopics.class")) {
      code = requireNonNull(file).readAllBytes();
    }
    Class<?> linked = new JobsKafka(job).defineClass(null, code, 0, code.length);
    return linked.asSubclass(Topics.class).getConstructor(Map.class).newInstance(settings);
  }
}
