package dev.erebus.tests.inference;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Mappings from a file, their check on live tuples, and the reasons where there is none. */
class MappingsTest {
  @TempDir Path folder;

  /** F drops the event 1, whose key M would have turned from "a" to "A". */
  private static void build(Job job, Events events) {
    job.sink(
        Event.keepPositive(job.source(events))
            .map(event -> new Event(event.id, String.format("%S", event.key), event.amount))
            .name("M"));
  }

  private String file(String text, Charset charset) throws IOException {
    return "erebus.mappings=" + Files.writeString(folder.resolve("job.mappings"), text, charset);
  }

  @Test
  void whatIsNotUnderstoodHasAReason() {
    try (Job job = new Job(folder)) {
      build(job, new Events().dropped(1).watermark(1));
      job.start();

      assertThat(job.cli.run("text", "graph").out())
          .containsPattern("M  map, MappingsTest.java:\\d+")
          .contains(
              "id = id\n",
              "key is unmapped: it depends on a call to String.format",
              "keeps  amount > 0");
      job.cli
          .ask("id = 1 AND key = 'A'")
          .showsAt(
              "F",
              "/match",
              "partial",
              "/ignored_because/0",
              "M has no mapping for key: it depends on a call to String.format");
    }
  }

  @Test
  void aFlatMapThatMayWithholdOneOfItsResultsIsNotRuledOut() {
    try (Job job = new Job(folder)) {
      DataStream<Event> events = job.source(new Events().kept(1).end());
      FlatMapFunction<Event, Event> oneOrTwo =
          (event, out) -> {
            out.collect(event);
            if (event.amount > 1) {
              out.collect(new Event(event.id, "large", event.amount));
            }
          };
      FlatMapFunction<Event, Event> either =
          (event, out) -> {
            if (event.amount > 1) {
              out.collect(new Event(event.id, "large", event.amount));
            } else {
              out.collect(event);
            }
          };
      job.sink(
          events
              .flatMap(oneOrTwo, events.getType())
              .name("OneOrTwo")
              .flatMap(either, events.getType())
              .name("Either"));
      job.run();

      assertThat(job.cli.ask("key = 'large'").traced()).containsExactly("OneOrTwo");
    }
  }

  @Test
  void inferenceCanBeSwitchedOff() {
    try (Job job = new Job(folder, "erebus.infer=false")) {
      build(job, new Events().dropped(1).watermark(1));
      job.start();

      job.cli.ask("id = 1").showsAt("F", "/match", "none");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void aFileDeclaresThemAsWindowsSavesIt(String charset) throws IOException {
    try (Job job =
        new Job(
            folder,
            file("\ufeff# keys\r\n\r\n  m : KEY = upper(key)\r\n", Charset.forName(charset)))) {
      Events events = new Events().dropped(1).kept(2);
      events.end();
      build(job, events);
      job.run();

      job.cli
          .ask("key = 'A' AND id = 1")
          .has("F", "complete", 1)
          .showsAt("F", "/match", "exact")
          .shows("/refuted", "[]");
      job.cli.ask("key = 'a'").has("F", "complete", 0);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "M key = key | line 2: this is not a mapping",
        "N: key = key | line 2: the mapping of key at N: no operator is named N",
        "M: key = uper(key) | line 2: M: the mapping of key: no function is named uper"
      })
  void aFaultyLineIsNamed(String line, String message) throws IOException {
    try (Job job = new Job(folder, file("M: id = id\n" + line + "\nM: amount = amount\n", UTF_8))) {
      build(job, new Events());

      assertThatThrownBy(job::submit).hasMessageContaining("job.mappings, " + message);
    }
  }

  @Test
  void aMissingFileIsRefused() {
    try (Job job = new Job(folder, "erebus.mappings=" + folder.resolve("absent"))) {
      build(job, new Events());

      assertThatThrownBy(job::submit).hasMessageContaining("erebus.mappings: cannot read");
    }
  }

  @Test
  void aMappingThatFailsIsDroppedAndTheAnswersThatReliedOnItAreIncomplete() {
    try (Job job = new Job(folder)) {
      job.erebus.mapping("M", "key", "key");
      Events events = new Events().dropped(1).watermark(1);
      build(job, events);
      job.start();
      job.cli.awaitWatermark(1);
      String relied = job.cli.ask("key = 'A'", 0, 2).has("F", "complete", 0).id();
      String other = job.cli.ask("id = 1", 0, 2).has("F", "complete", 1).id();

      events.kept(2).end();
      job.awaitEnd();

      job.cli
          .show(relied)
          .hasGap("F", "mapping")
          .shows("/refuted/0/expected", "\"a\"", "/refuted/0/found", "\"A\"");
      job.cli.show(other).has("F", "complete", 1);
      job.cli.ask("key = 'A'", 0, 2).has("F", "complete", 1).showsAt("F", "/match", "none");
      assertThat(job.cli.run("text", "graph").out())
          .contains("key is unmapped: its mapping key gave \"a\" where the output had \"A\"");
    }
  }
}
