package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When Erebus cannot work it says so, and the job goes on. */
class OwnFaultsTest {
  @TempDir Path folder;

  /** In a new JVM, since this one may have loaded the library already. */
  @Test
  void anUnusableNativeDirectory() throws IOException {
    String setting = "erebus.native.dir=" + beneathAFile();
    try (Command jvm = Command.java(PrintingJob.class, folder.toString(), setting)) {
      Command.Result result = jvm.await().succeeded();

      assertThat(result.out().lines()).containsExactly("1,a,1", "3,a,1");
      assertThat(result.err()).contains("Erebus is off for this job", "erebus.native.dir");
    }
  }

  @Test
  void anUnwritableChannel() throws IOException {
    try (Job job = new Job(folder, "erebus.channel=" + beneathAFile());
        Captured log = Captured.err()) {
      Queue<String> results = job.filter(new Events().kept(1).dropped(2).kept(3).end());
      job.run();

      assertThat(results).containsExactly("1,a,1", "3,a,1");
      assertThat(log.text()).contains("Erebus cannot use the channel");
    }
  }

  /** These few tuples fill no batch, yet they are more than the cap leaves for the channel. */
  @Test
  void aQuietJobThatIsToldToBlockWaitsUntilTheChannelIsBack() throws IOException {
    Path channel = beneathAFile();
    try (Job job =
        new Job(
            folder,
            "erebus.channel=" + channel,
            "erebus.overflow=block",
            "erebus.history.memory=1kb",
            "erebus.ask=TRUE")) {
      Events events = new Events().dropped(IntStream.range(0, 50).toArray());
      job.filter(events);
      job.submit();
      Await.until("the task waits for the channel", OwnFaultsTest::isATaskBlocked);

      Files.delete(channel.getParent());
      events.end();
      job.awaitEnd();
      assertThat(new Cli(channel).ids("startup", "F")).hasSize(50);
    }
  }

  private static boolean isATaskBlocked() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Stream::of)
        .anyMatch(frame -> frame.getMethodName().equals("awaitChannel"));
  }

  @Test
  void aGarbledQuestionIsLoggedByTheEngineThroughSlf4j() throws IOException {
    try (Job job = new Job(folder);
        Captured log = Captured.err()) {
      job.filter(new Events().dropped(1).watermark(9));
      job.start();
      Path active = Files.createDirectories(job.cli.runFolder().resolve("active"));
      Files.writeString(active.resolve("abc.json"), "garbage");

      Await.value(log::text, text -> text.matches("(?s).*WARN dev.erebus.engine - [^\n]*abc.*"));
      job.cli.awaitWatermark(9);
      job.cli.ask("id = 1", 0, 10).hasVerdict("missing").has("F", "complete", 1);
    }
  }

  /** Not even root can make a folder there. */
  private Path beneathAFile() throws IOException {
    return Files.createFile(folder.resolve("file")).resolve("folder");
  }

  static final class PrintingJob {
    private PrintingJob() {}

    public static void main(String[] arguments) {
      int status = 1;
      try (Job job = new Job(Path.of(arguments[0]), arguments[1])) {
        Event.keepPositive(job.source(new Events().kept(1).dropped(2).kept(3).end())).print();
        job.run();
        status = 0;
      } catch (RuntimeException e) {
        e.printStackTrace();
      }
      // The cluster's threads would keep the JVM alive.
      System.exit(status);
    }
  }
}
