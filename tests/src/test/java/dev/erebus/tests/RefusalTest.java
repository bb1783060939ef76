package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A faulty setting or declaration stops the submission, with a message that names the cause. */
class RefusalTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "erebus.ask=amuont > 1                    | amuont                | amount",
        "erebus.ask=key > 1                       | erebus.ask            | string",
        "erebus.ask=rowtime > 20 AND rowtime < 10 | erebus.ask            | rowtime",
        "erebus.ask-limit=-1                      | erebus.ask-limit      | a count, or all",
        "erebus.enabled=maybe                     | erebus.enabled        | true or false",
        "erebus.history.age=long                      | erebus.history.age        | a duration",
        "erebus.history.memory=12                 | erebus.history.memory | 1kb or more",
        "erebus.overflow=spill                    | erebus.overflow       | drop or block",
        "erebus.redact=kye                        | kye                   | key",
        "erebus.channel=                          | erebus.channel        | required on a cluster"
      })
  void aFaultySetting(String setting, String cause, String accepted) {
    try (Job job = new Job(folder, setting)) {
      assertRefused(job, cause, accepted);
    }
  }

  @ParameterizedTest(name = "{0}: {1} = {2}")
  @CsvSource({
    "Doubel, amount, amount * 2, Doubel, Double",
    "Double, amuont, amount * 2, amuont, amount",
    "Double, amount, amuont * 2, amuont, amount",
    "Double, amount, key,        amount, string"
  })
  void aFaultyMapping(
      String input, String attribute, String expression, String cause, String accepted) {
    try (Job job = new Job(folder)) {
      job.erebus.mapping(input, attribute, expression);
      assertRefused(job, cause, accepted);
    }
  }

  @Test
  void watchingAnOperatorThatDoesNotExist() {
    try (Job job = new Job(folder)) {
      job.erebus.watchOnly("Nowhere");
      assertRefused(job, "watchOnly", "Nowhere");
    }
  }

  private static void assertRefused(Job job, String... words) {
    job.sink(
        Event.keepPositive(job.source(new Events()))
            .map(event -> event.plus(event))
            .name("Double"));

    assertThatIllegalArgumentException()
        .isThrownBy(job.env::executeAsync)
        .withMessageContainingAll(words);
    assertThat(job.cli.channel).doesNotExist();
  }
}
