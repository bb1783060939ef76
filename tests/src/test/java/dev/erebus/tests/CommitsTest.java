package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.LegacyFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job that has finished is warned about exactly when its file is still in progress. */
class CommitsTest {
  private static final String CHECKPOINTS = "execution.checkpointing.interval=100ms";
  private static final Map<String, String[]> MODES =
      Map.of(
          "plain", new String[0],
          "batch", new String[] {"execution.runtime-mode=BATCH"},
          "checkpoints", new String[] {CHECKPOINTS},
          "none at the end",
              new String[] {
                "execution.checkpointing.interval=100000h",
                "execution.checkpointing.min-pause=100000h",
                "execution.checkpointing.checkpoints-after-tasks-finish=false"
              });

  @TempDir Path folder;

  @ParameterizedTest(name = "{0}, {1}")
  @CsvSource({
    "legacy,  plain,           checkpointing_off,   checkpointing is off",
    "legacy,  batch,           batch,               BATCH mode has none",
    "legacy,  checkpoints,     open_file,           last file in progress",
    "rolling, checkpoints,     '',                  MET",
    "current, plain,           '',                  MET",
    "current, batch,           '',                  MET",
    "current, checkpoints,     '',                  MET",
    "current, none at the end, no_final_checkpoint, after the input ends"
  })
  void theWarningAgreesWithTheFiles(String sink, String mode, String cause, String words)
      throws IOException {
    Path output = folder.resolve("output");
    try (Job job = new Job(folder, MODES.get(mode))) {
      DataStream<Event> events = job.env.fromData(new Event(1, "a", 1));
      if (sink.equals("current")) {
        org.apache.flink.core.fs.Path target = new org.apache.flink.core.fs.Path(output.toUri());
        events.sinkTo(FileSink.forRowFormat(target, new SimpleStringEncoder<Event>()).build());
      } else {
        LegacyFiles.add(events, output, sink.equals("rolling"));
      }
      job.run();

      Answer answer = job.cli.ask("id = 1").hasVerdict("met");
      assertThat(answer.json.at("/uncommitted/cause").asText()).as("%s", answer).isEqualTo(cause);
      assertThat(Folders.files(output))
          .singleElement()
          .matches(file -> file.toString().contains("inprogress") != cause.isEmpty());
      assertThat(job.cli.run("text", "ask", "id = 1").out().replaceAll("\\s+", " "))
          .contains(words);
    }
  }
}
