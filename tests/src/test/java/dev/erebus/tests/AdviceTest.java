package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.source.Partitions;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.connector.source.lib.util.IteratorSourceReader;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.connector.file.src.reader.TextLineInputFormat;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an answer says of a job's sources and watermarks must fit that job. */
class AdviceTest {
  private static final String QUESTION = "key = 'b'";

  /** Of a key that has an open window. */
  private static final String OF_A_HELD_KEY = "key = '10'";

  @TempDir Path folder;

  @Test
  void aSplitThatEndedIsNotToldToGetAStrategy() throws IOException {
    Path files = Files.createDirectory(folder.resolve("files"));
    Files.write(files.resolve("times"), List.of("10", "110", "210"));
    try (Job job = new Job(folder, "pipeline.auto-watermark-interval=2s")) {
      FileSource<String> lines =
          FileSource.forRecordStreamFormat(
                  new TextLineInputFormat(), new org.apache.flink.core.fs.Path(files.toUri()))
              .monitorContinuously(Duration.ofMillis(100))
              .build();
      WatermarkStrategy<String> byLine =
          WatermarkStrategy.<String>forMonotonousTimestamps()
              .withTimestampAssigner((line, unused) -> Long.parseLong(line));
      job.sink(sums(job.env.fromSource(lines, byLine, "S").map(Integer::valueOf)));
      job.start();

      awaitCause(job, "split_ended").hasVerdict("waiting");
      assertThat(job.cli.run("text", "ask", OF_A_HELD_KEY).out())
          .contains("ended before its watermark went out")
          .doesNotContain("Give it a strategy");
    }
  }

  @Test
  void norIsOneWhoseWatermarksAreSwitchedOff() {
    try (Job job = new Job(folder, "pipeline.auto-watermark-interval=0")) {
      job.sink(sums(open(job, "S", rising(), 10, 110)));
      job.start();

      awaitCause(job, "no_watermarks").hasVerdict("waiting");
      job.cli.ask(QUESTION).hasVerdict("missing");
      assertThat(job.cli.run("text", "ask", OF_A_HELD_KEY).out())
          .contains("pipeline.auto-watermark-interval")
          .doesNotContain("Give it a strategy");
    }
  }

  @Test
  void aWatermarkAtItsMaximumIsNotHealthy() {
    try (Job job = new Job(folder)) {
      Events events = new Events().kept(10).watermark(Long.MAX_VALUE).kept(110);
      job.sink(sums(job.source(events).map(event -> event.id)));
      job.start();

      Await.cause(() -> job.cli.ask(QUESTION, 100, 200), "at_maximum");
      Await.verdict(() -> job.cli.ask(QUESTION, 100, 200), "missing", "waiting")
          .shows("/waiting/cause", "at_maximum");
      job.cli.ask(QUESTION).hasVerdict("missing");
      assertThat(text(job)).contains("went to its maximum").doesNotContain("healthy", "upstream");
    }
  }

  @Test
  void aJobThatFinishesWithNoLastWatermarkHasNotStopped() {
    try (Job job = new Job(folder)) {
      DataStream<Integer> times = job.source(new Events().kept(10).end()).map(event -> event.id);
      job.sink(sums(times.transform("Timeless", Types.INT, new SwallowWatermarks())));
      job.run();

      Answer answer = job.cli.ask(QUESTION).hasVerdict("missing").shows("/state", "finished");
      assertThat(answer.unwatched()).contains("W");
      assertThat(text(job)).doesNotContain("stopped");
    }
  }

  @Test
  void onlyASourceThatGaveAllItReadSendsOneUpstream() {
    try (Job job = new Job(folder)) {
      job.sink(job.env.fromSource(new Skipping(), WatermarkStrategy.noWatermarks(), "Feed"), "A");
      job.sink(job.source(new Events().kept(1).end()), "B");
      job.sink(job.env.fromSequence(1, 3), "C");
      job.run();

      assertThat(text(job, "A"))
          .contains("Feed read 10 messages and emitted 8. Its decoder skipped 2 messages")
          .doesNotContain("upstream of Flink");
      assertThat(text(job, "B"))
          .contains("skipped it while decoding")
          .doesNotContain("upstream of Flink");
      assertThat(text(job, "C")).contains("upstream of Flink");
    }
  }

  private static WatermarkStrategy<Integer> rising() {
    return WatermarkStrategy.<Integer>forMonotonousTimestamps()
        .withTimestampAssigner((time, unused) -> time);
  }

  private static DataStream<Integer> open(
      Job job, String name, WatermarkStrategy<Integer> strategy, Integer... times) {
    return job.env.fromSource(Partitions.open(List.of(List.of(times))), strategy, name, Types.INT);
  }

  private static DataStream<Event> sums(DataStream<Integer> times) {
    return times
        .map(time -> new Event(time, String.valueOf(time), 1))
        .keyBy(event -> event.key)
        .window(TumblingEventTimeWindows.of(Duration.ofMillis(100)))
        .reduce(Event::plus)
        .name("W");
  }

  private static Answer awaitCause(Job job, String cause) {
    return Await.cause(() -> job.cli.ask(OF_A_HELD_KEY), cause);
  }

  private static String text(Job job) {
    return job.cli.run("text", "ask", QUESTION).out();
  }

  private static String text(Job job, String sink) {
    return job.cli
        .run("text", "ask", sink.equals("B") ? "id = 99" : "value = 99", "--of", sink)
        .out();
  }

  private static final class SwallowWatermarks extends AbstractStreamOperator<Integer>
      implements OneInputStreamOperator<Integer, Integer> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(StreamRecord<Integer> element) {
      output.collect(element);
    }

    @Override
    public void processWatermark(Watermark mark) {}
  }

  /** Gives 1 to 8, and counts as a reader does that could not decode two records besides. */
  private static final class Skipping extends NumberSequenceSource {
    private static final long serialVersionUID = 1L;

    Skipping() {
      super(1, 8);
    }

    @Override
    @SuppressWarnings("try") // Flink declares that close() throws Exception.
    public SourceReader<Long, NumberSequenceSplit> createReader(SourceReaderContext context) {
      return new IteratorSourceReader<>(context) {
        @Override
        protected Long convert(Long value) {
          context
              .metricGroup()
              .getIOMetricGroup()
              .getNumRecordsInCounter()
              .inc(value % 4 == 0 ? 2 : 1);
          return value;
        }
      };
    }
  }
}
