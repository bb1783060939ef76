package dev.erebus.tests.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.erebus.internal.channel.Channel;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every kind of channel does, for a worker and for the command. */
abstract class ChannelContract {
  @TempDir Path folder;
  Site site;

  abstract Site newSite() throws Exception;

  @BeforeEach
  void makeSite() throws Exception {
    site = newSite();
  }

  static byte[] noise(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  static void write(Channel channel, String path, byte[] content) throws IOException {
    channel.write(path, out -> out.write(content));
  }

  @Test
  void whatOneWorkerWritesAnotherListsReadsAndDeletes() throws IOException {
    try (Channel writer = site.open();
        Channel reader = site.open()) {
      assertThat(reader.list("")).isEmpty();
      assertThat(reader.list("run/active")).isEmpty();
      assertThat(reader.read("run/absent")).isNull();
      reader.delete("run/absent");
      reader.deleteFolder("absent");

      for (int length : new int[] {1, 1024, 1025, 1 << 20, 3_000_000}) {
        write(writer, "run/history/" + length, noise(length));
        assertThat(reader.read("run/history/" + length)).isEqualTo(noise(length));
      }
      write(writer, "run/active/empty", noise(0));
      write(writer, "run2/run.json", noise(6));
      write(reader, "run2/run.json", noise(6));
      assertThat(reader.list("")).containsExactlyInAnyOrder("run", "run2");
      assertThat(reader.list("run")).containsExactlyInAnyOrder("active", "history");
      assertThat(reader.list("run/active")).containsExactly("empty");

      reader.delete("run/history/1025");
      writer.delete("run/history/1");
      assertThat(writer.read("run/history/1025")).isNull();
      assertThat(reader.list("run/history"))
          .containsExactlyInAnyOrder("1024", "1048576", "3000000");

      reader.deleteFolder("run");
      assertThat(writer.list("")).containsExactly("run2");
      assertThat(writer.read("run2/run.json")).isEqualTo(noise(6));
    }
  }

  @Test
  void aWorkerReadsOnlyTheStartOfAHugeFile() throws IOException {
    byte[] huge = noise(Channel.MAX_READ_BYTES + 700_000);
    try (Channel channel = site.open()) {
      write(channel, "run/active/huge.json", huge);

      byte[] read = channel.read("run/active/huge.json");
      assertThat(read.length).isEqualTo(Channel.MAX_READ_BYTES);
      assertThat(huge).startsWith(read);
    }
  }

  @Test
  void aWriteThatFailsLeavesNoFile() throws IOException {
    try (Channel channel = site.open()) {
      assertThatIOException()
          .isThrownBy(
              () ->
                  channel.write(
                      "run/history/half",
                      out -> {
                        out.write(noise(700_000));
                        throw new IOException("no space left");
                      }))
          .withMessageContaining("no space left");

      assertThat(channel.list("run/history")).isEmpty();
      assertThat(channel.read("run/history/half")).isNull();
    }
  }

  @Test
  void aJobAnswersWhileItRunsAndAfterItHasEnded() throws IOException {
    int[] many = IntStream.range(10, 5000).toArray();
    String longList =
        IntStream.range(0, 500).mapToObj(id -> "" + id).collect(Collectors.joining(","));
    Cli cli = site.cli();
    try (Job job = site.job(folder, "erebus.ask=id < 3", "erebus.history.archive.enabled=true");
        Channel channel = site.open()) {
      Events events = new Events().kept(1).dropped(2).dropped(many).watermark(5000);
      Queue<String> results = job.filter(events);
      job.start();
      cli.awaitWatermark(5000);

      cli.ask("id = 1", 0, 10).hasVerdict("met");
      cli.ask("id IN (" + longList + ")", 2, 600).hasVerdict("missing").has("F", "complete", 491);
      String all = cli.detach("id >= 10", "--from", "0", "--to", "5000", "--limit", "all");
      Await.until("all tuples have come", () -> cli.ids(all, "F").size() == many.length);
      assertThat(cli.ids(all, "F")).isEqualTo(IntStream.of(many).boxed().toList());

      String active = cli.newestJob().required("run").asText() + "/active";
      assertThat(channel.list(active)).contains(all + ".json");
      cli.run("json", "cancel", all).succeeded();
      assertThat(channel.list(active)).doesNotContain(all + ".json");

      events.end();
      job.awaitEnd();
      assertThat(results).containsExactly("1,a,1");
      assertThat(cli.ids("startup", "F")).isEqualTo(List.of(2));
      cli.ask("id > 1", 0, 5000).hasVerdict("missing").has("F", "complete", many.length + 1);
    }
  }
}
