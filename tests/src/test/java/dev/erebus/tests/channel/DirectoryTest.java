package dev.erebus.tests.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.internal.channel.Channel;
import dev.erebus.tests.harness.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class DirectoryTest extends ChannelContract {
  @Override
  Site newSite() {
    return Site.in(folder.resolve("channel"));
  }

  /** As when the command renames a question into place, or withdraws one. */
  @Test
  void aFileThatGoesDuringAListingHidesNoOther() throws IOException {
    Path active = Files.createDirectories(folder.resolve("channel/run/active"));
    Files.createFile(active.resolve("standing.json"));
    CompletableFuture<Void> churn =
        CompletableFuture.runAsync(
            () -> {
              for (int round = 0; round < 2000; round++) {
                Path passing = active.resolve(round + ".json");
                Await.unchecked(() -> Files.deleteIfExists(Files.createFile(passing)));
                LockSupport.parkNanos(100_000);
              }
            });
    try (Channel channel = site.open()) {
      do {
        assertThat(channel.list("run/active")).contains("standing.json");
      } while (!churn.isDone());
    }
    churn.join();
  }

  /** As when the command discards an answer. */
  @Test
  void aFolderThatGoesDuringAWriteIsNoFault() throws IOException {
    AtomicBoolean isFirst = new AtomicBoolean(true);
    try (Channel channel = site.open()) {
      channel.write(
          "run/answers/a/file",
          out -> {
            out.write(noise(9));
            if (isFirst.getAndSet(false)) {
              channel.deleteFolder("run/answers/a");
            }
          });
      assertThat(channel.read("run/answers/a/file")).isEqualTo(noise(9));
    }
  }
}
