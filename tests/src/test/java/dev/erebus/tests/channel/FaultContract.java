package dev.erebus.tests.channel;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Gauges;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.Queue;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a job does when any kind of channel fails under it. */
@Tag("full")
@Tag("any-flink")
abstract class FaultContract {
  static final Predicate<String> IS_LOGGED = log -> log.contains("Erebus cannot use the channel");
  private static final int BURST = 100_000;
  private static final int MEMORY_BYTES = 128 * 1024;

  /** An event with a random amount takes at least this, once it is packed. */
  private static final int TUPLE_BYTES = 3;

  @TempDir Path folder;
  Site site;

  interface Step {
    void run() throws Exception;
  }

  abstract Site newSite() throws Exception;

  abstract void deleteChannel() throws Exception;

  @BeforeEach
  void makeSite() throws Exception {
    site = newSite();
  }

  /** {@code hasStruck} is given the log, and tells when the worker has met the fault. */
  void survives(Step fault, Predicate<String> hasStruck, Step mend) throws Exception {
    Cli cli = site.cli();
    try (Job job =
            site.job(
                folder,
                "erebus.ask=TRUE",
                "erebus.ask-limit=all",
                "erebus.history.memory=" + MEMORY_BYTES);
        Captured log = Captured.err()) {
      Events events = new Events().watermark(0);
      Queue<String> results = job.filter(events);
      job.start();
      Await.value(() -> cli.show("startup"), answer -> answer.hasReached(0));

      fault.run();
      try {
        Await.value(log::text, hasStruck);
        Random random = new Random(1);
        IntStream.rangeClosed(1, BURST)
            .forEach(id -> events.emit(new Event(id, "a", -random.nextInt(Integer.MAX_VALUE)), id));
        events.kept(BURST + 1);
        Await.until("the job has taken all of its input", () -> !results.isEmpty());
        assertThat(Gauges.of("F.erebus.input.F.historyBytes")).isLessThanOrEqualTo(MEMORY_BYTES);
      } finally {
        mend.run();
      }

      events.watermark(BURST + 1);
      Answer startup =
          Await.value(() -> cli.show("startup"), answer -> answer.hasReached(BURST + 1));
      assertThat(startup.count("F")).isEqualTo(BURST);
      int kept = cli.ids("startup", "F").size();
      // The last batch may have been sealed only after the channel was back.
      assertThat(kept).isLessThan(MEMORY_BYTES / TUPLE_BYTES + 4096);
      assertThat(startup.at("F").required("dropped").asLong())
          .as("%s", startup)
          .isEqualTo(BURST - kept);

      events.dropped(BURST + 2).watermark(BURST + 9);
      cli.awaitWatermark(BURST + 9);
      cli.ask("TRUE", BURST + 2, BURST + 9).hasVerdict("missing").has("F", "complete", 1);
      assertThat(results).containsExactly((BURST + 1) + ",a,1");
    }
  }

  @Test
  void deleted() throws Exception {
    Cli cli = site.cli();
    try (Job job = site.job(folder)) {
      Events events = new Events().dropped(1).watermark(5);
      Queue<String> results = job.filter(events);
      job.start();
      cli.awaitWatermark(5);
      JsonNode run = cli.newestJob().required("run");

      deleteChannel();
      events.kept(6).dropped(7).watermark(9);
      Await.until("the run is back", () -> cli.countRuns() == 1);

      assertThat(cli.newestJob().required("run")).isEqualTo(run);
      cli.awaitWatermark(9);
      cli.ask("amount = 0", 0, 10).hasVerdict("missing").has("F", "complete", 2);
      assertThat(results).containsExactly("6,a,1");
    }
  }
}
