package dev.erebus.tests.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What holds on S3, with each of Flink's file systems for it. */
@Tag("full")
abstract class S3Contract extends ChannelContract {
  /** The bound that jvm-adapter/CHANNELS.md states. */
  abstract int mostRequestsPerMinute();

  /** It counts over two whole rounds, from one status to another. Load only lowers the rate. */
  @Tag("any-flink")
  @Test
  void anIdleJobMakesFewRequests() {
    List<String> requests = Minio.get().relay.requests;
    try (Job job = site.job(folder)) {
      job.filter(new Events().dropped(1).watermark(9));
      job.start();

      // Past the start, with its extra files.
      awaitStatus(requests);
      int first = awaitStatus(requests);
      long start = System.nanoTime();
      awaitStatus(requests);
      int last = awaitStatus(requests);
      double minutes = (System.nanoTime() - start) / (double) TimeUnit.MINUTES.toNanos(1);

      List<String> made = List.copyOf(requests).subList(first, last);
      System.out.printf(
          "%s: %.0f requests a minute%n%s%n", getClass(), made.size() / minutes, made);
      assertThat(made.size() / minutes).as("%s", made).isLessThan(mostRequestsPerMinute());
    }
  }

  /** Returns the place of the next request that writes a status. */
  private static int awaitStatus(List<String> requests) {
    int[] next = {requests.size()};
    Await.until(
        "a status is written",
        () -> {
          while (next[0] < requests.size()) {
            if (requests.get(next[0]++).matches("PUT .*/status/.*json.*")) {
              return true;
            }
          }
          return false;
        });
    return next[0];
  }
}
