package dev.erebus.tests.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.erebus.internal.channel.Address;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No channel is opened here. */
class AddressTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "kafka://ann:hunter2@127.0.0.1:1/erebus, takes no password",
    "s3://KEY:hunter2/with+slash@bucket/erebus, takes no password",
    "kafka://127.0.0.1:1/erebus?password=hunter2, kafka://host:port/prefix",
    "kafka://127.0.0.1/erebus, kafka://host:port/prefix",
    "kafka://127.0.0.1:1, kafka://host:port/prefix",
    "kafka://127.0.0.1:1/a/b, kafka://host:port/prefix"
  })
  void aFaultyOneIsRefusedAtSubmissionAndNotQuoted(String location, String advice) {
    try (Job job = new Job(folder, "erebus.channel=" + location)) {
      job.filter(new Events().end());
      assertThatIllegalArgumentException()
          .isThrownBy(job.env::executeAsync)
          .withMessageContainingAll("erebus.channel", advice)
          .withMessageNotContaining("hunter2");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "kafka://one:9092,[::1]:9093/team.erebus",
        "abfs://container@account/erebus",
        "hdfs://node:8020/user/ann@example/erebus"
      })
  void aSoundOneIsShownWithoutItsSettings(String location) {
    assertThat(new Address(location, Map.of("ssl.key.password", "hunter2"))).hasToString(location);
  }

  @Test
  @SuppressWarnings("try")
  void kafkaIsRefusedWhereTheJobHasNoClient() {
    try (var context = TemporaryClassLoaderContext.of(ClassLoader.getPlatformClassLoader())) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> new Address("kafka://127.0.0.1:1/erebus", Map.of()))
          .withMessageContaining("add org.apache.kafka:kafka-clients");
    }
  }
}
