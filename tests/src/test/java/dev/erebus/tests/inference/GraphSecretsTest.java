package dev.erebus.tests.inference;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Text that may be a secret is not published with a job's graph. All such text here has "hush". */
class GraphSecretsTest {
  private static final String FROM_PROPERTY = System.getProperty("absent", "hush-property");
  private static String setAtRunTime = "";

  @TempDir Path folder;

  private static DataStream<?> checks(DataStream<Event> events, String given) {
    String region = given + "-variable";
    List<String> blocked = List.of(given + "-list");
    Map<String, String> settings = Map.of("db", given + "-map");
    setAtRunTime = given + "-static";
    return events
        .filter(event -> event.amount > 0 && !event.key.equals(region))
        .filter(event -> !blocked.contains(event.key))
        .filter(event -> !event.key.equals(settings.get("db")))
        .filter(event -> !event.key.equals(setAtRunTime) && !event.key.equals(FROM_PROPERTY))
        .filter(new Differs(given + "-field"))
        .filter(event -> !event.key.equalsIgnoreCase(Vault.API_TOKEN))
        .filter(event -> !event.key.equals("Basic " + Vault.API_TOKEN))
        .filter(event -> !event.key.equals(Vault.DATABASE) && !event.key.equals("in plain sight"))
        .filter(event -> !event.key.equals(Vault.SETTINGS.get("db.password")))
        .filter(event -> !event.key.equals(Vault.signingKey()))
        .filter(GraphSecretsTest::isKnown)
        .name("amqp://ann:" + given + "@queue/orders")
        .uid("amqp://ann:" + given + "@queue/orders")
        .map(event -> new Event(event.id, event.key + Vault.API_TOKEN, event.amount))
        .name("amqp://bo:" + given + "@queue/orders")
        .map(event -> new Event(event.id, region + event.key, event.amount))
        .map(event -> event.key.length());
  }

  private static boolean isKnown(Event event) {
    switch (event.key) {
      case Vault.API_TOKEN:
        return false;
      default:
        return true;
    }
  }

  @Test
  void onlyItsNameIsShown() throws IOException {
    try (Job job = new Job(folder)) {
      job.sink(checks(job.source(new Events().kept(1).dropped(2).end()), "hush"));
      job.run();

      assertThat(job.cli.run("text", "graph").out())
          .contains(
              "keeps  amount > 0",
              "the variable region, whose text is not shown",
              "the variable blocked, whose text is not shown",
              "the field unwanted, whose text is not shown",
              "the constant API_TOKEN, whose text is not shown",
              "'in plain sight'",
              "amqp://***@queue/orders#2");
      assertThat(Folders.text(job.cli.channel)).doesNotContain("hush");
    }
  }

  private static final class Differs implements FilterFunction<Event> {
    private static final long serialVersionUID = 1L;
    private final String unwanted;

    Differs(String unwanted) {
      this.unwanted = unwanted;
    }

    @Override
    public boolean filter(Event event) {
      return !event.key.equals(unwanted);
    }
  }
}
