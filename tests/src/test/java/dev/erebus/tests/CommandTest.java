package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Await;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Command;
import dev.erebus.tests.harness.Event;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands and their options, against a running job with two sinks. */
class CommandTest {
  @TempDir Path folder;
  private final Events events = new Events();
  private Job job;
  private Cli cli;

  /** S, F, G and K in a row. The sink Positive hangs from F. */
  @BeforeEach
  void start() {
    job = new Job(folder);
    cli = job.cli;
    DataStream<Event> positive = Event.keepPositive(job.source(events));
    job.sink(positive.filter(event -> event.amount > 5).name("G"));
    job.sink(positive, "Positive");
    events.dropped(10, 20, 30).kept(40).add("b", 0, 50, 80).add("b", 9, 90).watermark(99);
    job.start();
    cli.awaitWatermark(99);
  }

  @AfterEach
  void stop() {
    job.close();
  }

  @Test
  void ofChoosesWhoseOutputIsMeant() {
    cli.ask("id = 40", "--of", "K").hasVerdict("missing").has("G", "running", 1);
    cli.ask("id = 40", "--of", "Positive").hasVerdict("met").has("G", "empty/unsatisfiable", 0);
    cli.ask("id = 40", "--of", "F").hasVerdict("met");
    cli.ask("id = 10", "--of", "F").hasVerdict("missing").has("F", "running", 1);

    Command.Result ambiguous = cli.run("json", "ask", "id = 40");
    assertThat(ambiguous.exit()).isEqualTo(2);
    assertThat(ambiguous.err()).contains("K", "Positive", "--of");
  }

  @Test
  void lastWhereAndLimitNarrowTheTuples() {
    Answer last = cli.ask("amount = 0", "--of", "K", "--last", "45ms").has("F", "running", 2);
    assertThat(last.json.get("from").asLong()).isEqualTo(45);
    assertThat(cli.ids(last.id(), "F")).containsExactly(50, 80);

    Answer narrowed = cli.ask("amount = 0", "--of", "K", "--where", "key = 'a'");
    assertThat(narrowed.has("F", "running", 3).at("F").get("where").asText()).contains("key");
    assertThat(cli.ids(narrowed.id(), "F")).containsExactly(10, 20, 30);

    Answer limited = cli.ask("amount = 0", "--of", "K", "--limit", "2").has("F", "running", 5);
    assertThat(cli.ids(limited.id(), "F")).hasSize(2).isSubsetOf(10, 20, 30, 50, 80);
  }

  @Test
  void detachedQuestionsGoOnSideBySideUntilCancelled() {
    String aboutA = cli.detach("key = 'a'", "--of", "K");
    String aboutB = cli.detach("key = 'b'", "--of", "K");
    cli.show(aboutA).hasVerdict("waiting").has("F", "running", 3);
    assertThat(cli.show().hasVerdict("met").has("F", "running", 2).id()).isEqualTo(aboutB);
    assertThat(cli.newestJob().get("active")).map(JsonNode::asText).containsExactly(aboutA, aboutB);

    cli.run("json", "cancel", aboutB).succeeded();
    assertThat(cli.newestJob().get("active")).map(JsonNode::asText).containsExactly(aboutA);
    // A question that is answered later proves that the job has seen the withdrawal.
    cli.awaitWatermark(99);
    events.dropped(110).add("b", 0, 120).watermark(199);

    Await.value(() -> cli.show(aboutA), answer -> answer.hasReached(199)).has("F", "running", 4);
    Answer cancelled = cli.show(aboutB);
    assertThat(cancelled.count("F")).isEqualTo(2);
    assertThat(cancelled.json.get("active").asBoolean()).isFalse();
  }

  @Test
  void followStreamsUntilTheWatermarkHasPassedTheRange() {
    try (Command follow =
        cli.start(
            "jsonl", "ask", "amount = 0", "--of", "K", "--from", "80", "--to", "200", "--follow")) {
      Await.value(follow::outSoFar, out -> out.contains("\"id\":80"));
      events.dropped(150);
      Await.value(follow::outSoFar, out -> out.contains("\"id\":150"));
      assertThat(follow.isAlive()).isTrue();
      events.dropped(199, 200).watermark(199);

      Command.Result result = follow.await();
      assertThat(result.exit()).isEqualTo(1);
      assertThat(result.jsonLines())
          .map(
              row ->
                  row.get("at").asText()
                      + " "
                      + row.get("reason").asText()
                      + " "
                      + row.get("rowtime"))
          .containsExactly("F filtered 80", "F filtered 150", "F filtered 199");
    }
  }

  @Test
  void jobsTellsARunningJobFromAFinishedOne() {
    JsonNode running = Await.value(cli::newestJob, run -> run.get("newest_event").asLong() == 90);
    assertThat(running.get("job").asText()).isEqualTo("test");
    assertThat(running.get("state").asText()).isEqualTo("running");

    events.end();
    job.awaitEnd();
    assertThat(cli.newestJob().get("state").asText()).isEqualTo("finished");
  }

  @Test
  void theGraphThatIsPrintedCanBeTranslatedWithoutTheChannel() throws IOException {
    assertThat(cli.run("text", "graph").succeeded().out()).contains("F  filter", "Positive  sink");
    String graph =
        Files.writeString(folder.resolve("graph.json"), cli.graph().toString()).toString();
    String wanted = "{\"rowtime\":5,\"id\":1,\"key\":\"b\",\"amount\":0}";
    String tuples =
        Files.write(folder.resolve("tuples"), List.of(wanted, wanted.replace("\"b\"", "\"a\"")))
            .toString();

    Command.Result translated =
        new Cli(folder.resolve("absent"))
            .run(
                "jsonl",
                "translate",
                "key = 'b'",
                "--of",
                "K",
                "--graph",
                graph,
                "--at",
                "F",
                "--tuples",
                tuples);

    assertThat(translated.succeeded().jsonLines()).containsExactly(Command.parse(wanted));
  }
}
