package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Counters;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.LegacySink;
import dev.erebus.tests.harness.Script;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.connector.file.sink.FileSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of sink gets its tuples as before, and Erebus sees them as results. */
class SinksTest {
  @TempDir Path folder;
  private final Script<Event> events = new Events().kept(1, 2).dropped(3).end();

  @ParameterizedTest(name = "with Erebus: {0}")
  @ValueSource(booleans = {true, false})
  void aFileSinkCommitsItsFilesAndCountsOnlyRecords(boolean isEnabled) throws IOException {
    Path output = folder.resolve("output");
    try (Job job = new Job(folder, "erebus.enabled=" + isEnabled)) {
      org.apache.flink.core.fs.Path target = new org.apache.flink.core.fs.Path(output.toUri());
      Event.keepPositive(job.source(events))
          .sinkTo(FileSink.forRowFormat(target, new SimpleStringEncoder<Event>()).build())
          .name("Files");
      job.run();

      assertThat(Folders.sortedLines(output)).containsExactly("1,a,1", "2,a,1");
      assertThat(Folders.files(output)).noneMatch(file -> file.toString().contains("inprogress"));
      assertThat(Counters.of("Files: Writer", "numRecordsOut")).isEqualTo(2);
      if (isEnabled) {
        assertExplained(job, "Files");
      }
    }
  }

  @Test
  void aLegacySink() {
    try (Job job = new Job(folder)) {
      Queue<String> results = LegacySink.add(Event.keepPositive(job.source(events)), "Old");
      job.run();

      assertThat(results).containsExactly("1,a,1", "2,a,1");
      assertExplained(job, "Old");
    }
  }

  @Test
  void print() {
    try (Job job = new Job(folder);
        Captured out = Captured.out()) {
      Event.keepPositive(job.source(events)).print();
      job.run();

      assertThat(out.text().lines()).containsExactly("1,a,1", "2,a,1");
      assertExplained(job, "Print to Std. Out");
    }
  }

  @Test
  void executeAndCollect() throws Exception {
    try (Job job = new Job(folder)) {
      List<Event> results = Event.keepPositive(job.source(events)).executeAndCollect(10);

      assertThat(results).map(Event::toString).containsExactly("1,a,1", "2,a,1");
      assertExplained(job, "Data stream collect sink");
    }
  }

  @Test
  void aSinkOfStringsIsAskedAboutWhatWasSerialised() {
    try (Job job = new Job(folder)) {
      Queue<String> results =
          job.sink(Event.keepPositive(job.source(events)).map(Event::toString).name("Format"));
      job.run();

      assertThat(results).containsExactly("1,a,1", "2,a,1");
      job.cli.ask("id = 2").hasVerdict("met").has("F", "complete", 0);
      job.cli.ask("id = 3").hasVerdict("missing").has("F", "complete", 1);
      job.cli.ask("value = '2,a,1'").hasVerdict("met").has("K", "complete", 1);
    }
  }

  private static void assertExplained(Job job, String sink) {
    Answer answer = job.cli.ask("id >= 2").hasVerdict("met");
    assertThat(answer.inputs()).containsExactly("F", sink);
    answer.has("F", "complete", 1).has(sink, "complete", 1);
  }
}
