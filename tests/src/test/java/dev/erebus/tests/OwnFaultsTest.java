package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.internal.bridge.Native;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Gauges;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.Queue;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.OneInputStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When Erebus cannot work it says so, and the job goes on. */
class OwnFaultsTest {
  @TempDir Path folder;

  /** Each in a new JVM, since this one may have loaded the library already. */
  @Test
  void anUnusableNativeDirectory() throws IOException {
    assertOff("erebus.native.dir=" + beneathAFile(), "erebus.native.dir");
  }

  @Test
  void anUnknownPlatform() {
    assertOff("os.arch=vax", "no native library for", "vax");
  }

  private void assertOff(String setting, String... words) {
    try (Command jvm = Command.java(PrintingJob.class, folder.toString(), setting)) {
      Command.Result result = jvm.await().succeeded();

      assertThat(result.out().lines()).containsExactly("1,a,1", "3,a,1", "off: 1");
      assertThat(result.err()).contains("Erebus is off for this job").contains(words);
      assertThat(result.err().lines().filter(line -> line.contains("ERROR"))).hasSize(1);
    }
    Command.Result doctor = new Cli(folder.resolve("channel")).run("text", "doctor");
    assertThat(doctor.exit()).isOne();
    assertThat(doctor.out()).contains("Erebus is off for the job test").contains(words);
  }

  /** The bridge's own test shows that this is what a panic does. */
  @Test
  void aWorkerThatIsRetired() {
    try (Job job = new Job(folder);
        Captured log = Captured.err()) {
      Events events = new Events().kept(1).watermark(9);
      Queue<String> results = job.filter(events);
      job.start();
      job.cli.awaitWatermark(9);
      // Handles count up from 1, and no other job is running.
      LongStream.range(1, 100_000).forEach(Native::close);
      Await.until(
          "both are off", () -> Gauges.of("F.erebus.off") + Gauges.of("K: Writer.erebus.off") == 2);
      events.dropped(12).kept(13).end();
      job.awaitEnd();

      assertThat(results).containsExactly("1,a,1", "13,a,1");
      assertThat(log.text().lines().filter(line -> line.contains("dev.erebus")))
          .singleElement()
          .asString()
          .contains("ERROR", "the job goes on");
      job.cli.ask("id = 13", "--timeout", "1s").hasVerdict("unknown");
    }
  }

  @Test
  void aValueThatThrowsWhenItIsRead() {
    try (Job job = new Job(folder, "pipeline.object-reuse=true");
        Captured log = Captured.err()) {
      job.sink(
          job.source(new Events().dropped(1, 2).end())
              .map(Fragile::new)
              .filter(each -> false)
              .name("F"));
      job.run();

      job.cli.ask("id = 1 AND cardinality(parts) = 7").has("F", "complete", 1);
      assertThat(Gauges.of("F.erebus.unreadable")).isEqualTo(2);
      assertThat(log.text())
          .containsOnlyOnce("Erebus records parts as unknown")
          .doesNotContain("private");
    }
  }

  public static final class Fragile {
    public int id;
    public Collection<String> parts;

    public Fragile() {}

    Fragile(Event event) {
      id = event.id;
      parts =
          new AbstractCollection<>() {
            @Override
            public Iterator<String> iterator() {
              throw new IllegalStateException("private");
            }

            @Override
            public int size() {
              return 1;
            }
          };
    }
  }

  @Test
  void aFlinkThatIsNotAsExpected() {
    try (Job job = new Job(folder);
        Captured log = Captured.err()) {
      DataStream<Event> kept =
          Event.keepPositive(job.source(new Events().kept(1).dropped(2).end()));
      Queue<String> results = job.sink(kept.transform("M", kept.getType(), new ChangedFactory()));
      job.run();

      assertThat(results).containsExactly("1,a,1");
      assertThat(log.text()).containsOnlyOnce("ERROR").contains("Erebus is off for this job");
      assertThat(Gauges.of("M.erebus.off")).isEqualTo(1);
    }
  }

  /** To Erebus it lacks a method, as a later release of Flink might. */
  private static final class ChangedFactory extends SimpleOperatorFactory<Event>
      implements OneInputStreamOperatorFactory<Event, Event> {
    private static final long serialVersionUID = 1L;

    ChangedFactory() {
      super(new StreamMap<Event, Event>(event -> event));
    }

    @Override
    public StreamOperator<Event> getOperator() {
      if (new Throwable().getStackTrace()[1].getClassName().startsWith("dev.erebus.internal")) {
        throw new NoSuchMethodError("getOperator");
      }
      return super.getOperator();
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
        if (arguments[1].startsWith("os.arch=")) {
          System.setProperty("os.arch", arguments[1].split("=")[1]);
        }
        Event.keepPositive(job.source(new Events().kept(1).dropped(2).kept(3).end())).print();
        job.run();
        System.out.println("off: " + Gauges.of("F.erebus.off"));
        status = 0;
      } catch (RuntimeException e) {
        e.printStackTrace();
      }
      // The cluster's threads would keep the JVM alive.
      System.exit(status);
    }
  }
}
