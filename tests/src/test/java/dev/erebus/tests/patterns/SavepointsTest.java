package dev.erebus.tests.patterns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A partial match outlasts savepoints that are taken and restored with Erebus and without it. */
class SavepointsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"hashmap", "rocksdb"})
  void aMatchIsMadeAcrossFourRuns(String backend) {
    Events events = new Events();
    List<String> results = new ArrayList<>();
    String start = "pipeline.name=first";
    for (int round = 1; round <= 4; round++) {
      boolean isWatched = round % 2 == 0;
      try (Job job =
          new Job(folder, "erebus.enabled=" + isWatched, "state.backend.type=" + backend, start)) {
        Queue<String> own =
            job.sink(Matches.of(job.source(events), Matches.begin(1).times(4).consecutive(), "P"));
        int time = 100 * round;
        events.add("long", 1, time).add("short", round == 1 ? 1 : 7, time);
        events
            .add("tick", 1, time + 1, time + 2, time + 3, time + 4)
            .add("tick", 0, time + 5)
            .watermark(time + 50);
        job.submit();
        Await.until(
            "this round's events are matched",
            () -> own.stream().anyMatch(it -> it.contains("tick")));
        if (round == 2) {
          // Its first event came in the run before, which nothing recorded.
          assertThat(job.cli.ask("key = 'short'").json.at("/because/text").asText())
              .doesNotContainIgnoringCase("no event began")
              .contains("must take the very next event");
        }
        start = job.stopWithSavepoint();
        own.stream().filter(it -> !it.contains("tick")).forEach(results::add);
      }
    }

    assertThat(results).containsExactly("100,long,1000");
  }
}
