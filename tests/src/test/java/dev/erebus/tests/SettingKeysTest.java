package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Gauges;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.runtime.clusterframework.BootstrapTools;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every key gets through Flink's config.yaml, and one that does not exist is never passed over. */
class SettingKeysTest {
  @TempDir Path folder;

  @Test
  void noKeyIsThePrefixOfAnother() throws ReflectiveOperationException {
    List<String> keys = keys();
    assertThat(keys).contains("erebus.ask", "erebus.channel");
    for (String key : keys) {
      assertThat(keys).noneMatch(other -> other.startsWith(key + "."));
    }
  }

  /** Flink writes and reads this file on YARN, on Kubernetes and in its Docker image. */
  @Test
  void everyKeySurvivesConfigYaml() throws Exception {
    Map<String, String> given =
        keys().stream().collect(Collectors.toMap(key -> key, key -> "the value of " + key));

    BootstrapTools.writeConfiguration(
        Configuration.fromMap(given), folder.resolve("config.yaml").toFile());

    assertThat(GlobalConfiguration.loadConfiguration(folder.toString()).toMap()).isEqualTo(given);
  }

  /** The misspelt channel would be refused as missing, if the keys were not looked at first. */
  @Test
  void unknownKeysSwitchErebusOffAndTheJobRuns() {
    try (Job job = new Job(folder, "erebus.redcat=key", "erebus.chanel=x", "erebus.channel=");
        Captured log = Captured.err()) {
      Queue<String> results = job.filter(new Events().kept(1).dropped(2).end());
      job.run();

      assertThat(results).containsExactly("1,a,1");
      assertThat(Gauges.of("F.erebus.off")).isEqualTo(1);
      assertThat(log.text())
          .contains(
              "Erebus is off for this job: there is no setting erebus.chanel (the nearest is"
                  + " erebus.channel); there is no setting erebus.redcat (the nearest is"
                  + " erebus.redact)")
          .doesNotContain("Erebus is watching");
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "erebus.ask.of,               erebus.ask-of",
    "erebus.ask.limit,            erebus.ask-limit",
    "erebus.history,              erebus.history.age",
    "erebus.history.archive,      erebus.history.archive.enabled",
    "erebus.history.archive.sise, erebus.history.archive.size",
    "erebus.REDACT,               erebus.redact",
    "erebus.redact.fields,        erebus.redact",
    "erebus.dryrun,               erebus.dry-run",
    "erebus.kafak.client.id,      erebus.kafka.client.id"
  })
  void aTestThrowsAndNamesTheNearestKey(String unknown, String nearest) {
    try (Job job = new Job(folder, unknown + "=1")) {
      job.filter(new Events());
      job.erebus.expect("id = 1");

      assertThatIllegalArgumentException()
          .isThrownBy(job.env::executeAsync)
          .withMessage("Erebus: there is no setting %s (the nearest is %s)", unknown, nearest);
    }
  }

  @Test
  void aDryRunThrowsAndWritesNothing() {
    Path graph = folder.resolve("graph.json");
    try (Job job = new Job(folder, "erebus.dry-run=" + graph, "erebus.redacts=key")) {
      job.filter(new Events());

      assertThatIllegalArgumentException()
          .isThrownBy(job.env::executeAsync)
          .withMessageContaining("the nearest is erebus.redact)");
      assertThat(graph).doesNotExist();
    }
  }

  private static List<String> keys() throws ReflectiveOperationException {
    Object[] all = Class.forName("dev.erebus.internal.plan.Setting").getEnumConstants();
    return Stream.of(all).map(Object::toString).toList();
  }
}
