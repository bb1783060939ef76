package dev.erebus.tests.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Gauges;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Recording can be switched off and on while the job runs, and Flink's metrics show it. */
class PauseTest {
  @TempDir Path folder;
  private final Events events = new Events();

  @Test
  void whatPassesDuringAPauseIsAGapAndNothingElseIs() {
    try (Job job = new Job(folder)) {
      Queue<String> results = job.filter(events.dropped(1).watermark(9));
      job.start();
      job.cli.awaitWatermark(9);

      assertThat(job.cli.run("json", "pause").succeeded().json().get("unconfirmed").asInt())
          .isZero();
      events.dropped(11, 15).kept(12).watermark(19);
      job.cli.awaitWatermark(19);
      assertThat(job.cli.run("text", "jobs").out()).contains("paused");
      job.cli.ask("id = 12", 10, 20).hasVerdict("unknown").shows("/paused", true);

      job.cli.run("text", "resume").succeeded();
      events.dropped(21).watermark(29);
      job.cli.awaitWatermark(29);
      assertThat(results).containsExactly("12,a,1");
      job.cli
          .ask("TRUE", 0, 30)
          .has("F", "incomplete", 2)
          .showsAt("F", "/gaps", "[{\"cause\":\"paused\",\"from\":11,\"to\":16}]")
          .shows("/paused", false);
      job.cli.ask("TRUE", 16, 30).hasVerdict("missing").has("F", "complete", 1);
    }
  }

  @Test
  void eachProbeHasMetrics() {
    try (Job job = new Job(folder, "erebus.ask=id < 3")) {
      job.filter(events.dropped(1, 2, 3).kept(4).watermark(9));
      job.start();
      Await.value(() -> job.cli.show("startup"), answer -> answer.hasReached(9));

      Await.until("F has counted", () -> Gauges.of("F.erebus.input.F.intercepted") == 3);
      assertThat(Gauges.of("F.erebus.input.F.explained")).isEqualTo(2);
      assertThat(Gauges.of("F.erebus.input.F.dropped")).isZero();
      assertThat(Gauges.of("F.erebus.input.F.historyBytes")).isPositive();
      assertThat(Gauges.of("F.erebus.off")).isZero();
    }
  }
}
