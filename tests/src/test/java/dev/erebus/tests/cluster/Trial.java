package dev.erebus.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.Launcher;
import dev.erebus.Listener;
import dev.erebus.tests.cluster.job.Gate;
import dev.erebus.tests.cluster.job.Orders;
import dev.erebus.tests.harness.Answer;
import dev.erebus.tests.harness.Cli;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The user's side of {@link Orders}: feeds it, and asks it one question throughout. */
final class Trial {
  /** More than a TaskManager has slots for. */
  static final int PARALLELISM = 3;

  /** Each lies within a window, and between an order and its payment. */
  static final int EARLY = 2057;

  static final int LATER = 4057;
  static final int END = 6000;

  /** How far the watermark may trail a join's input at an operator downstream. */
  private static final int TRAIL = 2;

  final Cli cli;
  final Gate gate;
  final Map<String, String> settings = new HashMap<>();
  private final Undisturbed undisturbed = new Undisturbed(0, END);
  private final Path folder;
  private String standing;

  /** A question that keeps no tuples, and so is cheap to poll. */
  private String clock;

  Trial(Path folder) {
    this.folder = folder;
    cli = new Cli(folder.resolve("channel"));
    gate = new Gate(folder.toFile());
    settings.put("erebus.channel", cli.channel.toString());
    settings.put("parallelism.default", "" + PARALLELISM);
    settings.put("execution.checkpointing.interval", "1d");
    settings.put("execution.checkpointing.min-pause", "0s");
    settings.put("execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString());
  }

  /** From now on a setting attaches Erebus, and the job keeps its own entry class. */
  Trial withListener() {
    settings.put("execution.job-listeners", Listener.class.getName());
    return this;
  }

  List<String> program() {
    if (settings.containsKey("execution.job-listeners")) {
      return List.of(Orders.class.getName(), folder.toString());
    }
    return List.of(Launcher.class.getName(), Orders.class.getName(), folder.toString());
  }

  /** Leaves the question with the channel's newest run, once it has that many. */
  void ask(int runs) {
    Patiently.await("the run is in the channel", cli::countRuns, count -> count == runs);
    standing = cli.detach(question());
    clock = cli.detach("TRUE", "--limit=0");
  }

  /** Returns once every subtask has answered for all entries below {@code limit}. */
  void feedTo(long limit) {
    gate.openTo(limit);
    awaitWatermark(clock, limit - TRAIL);
  }

  /** What comes after the checkpoint is in the standing answer before it can be replayed. */
  void checkpointMidway(FlinkJob job) {
    feedTo(EARLY);
    job.checkpoint();
    feedTo(LATER);
    awaitWatermark(standing, LATER - TRAIL);
  }

  private Answer awaitWatermark(String question, long watermark) {
    return Patiently.await(
        "the watermark is at " + watermark,
        () -> cli.show(question),
        answer -> answer.hasReached(watermark) && !causes(answer).contains("silent"));
  }

  long watermarkAt(String input) {
    return cli.show(clock).at(input).path("watermark").asLong();
  }

  Answer askAgain(String... options) {
    return cli.ask(Stream.concat(Stream.of(question()), Stream.of(options)).toArray(String[]::new));
  }

  /**
   * Feeds the rest, and holds three answers against an undisturbed run's: to the question that
   * stood throughout, to a new one, and to one after the job has finished.
   */
  List<Answer> finish() {
    feedTo(END + 200);
    Answer stood = check(awaitWatermark(standing, END + 100));
    Answer fresh = check(askAgain("--timeout", "60s"));
    gate.end();
    Patiently.await(
        "the run has finished",
        cli::newestJob,
        run -> run.get("state").asText().equals("finished"));
    return List.of(stood, fresh, check(askAgain()));
  }

  private Answer check(Answer answer) {
    undisturbed.assertEqualOrOwnedUpTo(answer, cli.rows(answer.id()));
    return answer;
  }

  static void assertComplete(Answer answer) {
    assertComplete(answer, answer.inputs());
  }

  /**
   * What a restore may cost where history has lasted: the window that J had open, whose tuples come
   * back from state with no timestamps.
   */
  static void assertLacksOnlyOpenWindows(Answer answer) {
    assertComplete(answer, List.of("F", "L", "R", "I.left", "I.right", "G", "K"));
    for (String input : List.of("J.left", "J.right")) {
      for (JsonNode gap : answer.at(input).required("gaps")) {
        assertThat(gap.required("cause").asText())
            .as("%s", answer.at(input))
            .isEqualTo("unrecorded");
        assertThat(gap.required("to").asLong() - gap.required("from").asLong()).isEqualTo(100);
      }
    }
  }

  /**
   * What a kill may cost where history has lasted. The job's source is its own, so nobody can know
   * that it gave again all that was lost: the answer has every tuple, and yet owns up to a gap.
   */
  void assertHasAllButDoubtsIt(Answer answer) {
    for (String input : List.of("F", "L", "R", "I.left", "I.right", "G", "K")) {
      assertThat(answer.count(input))
          .as("%s", answer.at(input))
          .isEqualTo(undisturbed.count(input));
      answer.hasGap(input, "restored");
    }
  }

  private static void assertComplete(Answer answer, List<String> inputs) {
    for (String input : inputs) {
      assertThat(answer.marker(input)).as("%s", answer.at(input)).isEqualTo("complete");
    }
  }

  static List<String> causes(Answer answer) {
    JsonNode operators = answer.json.required("operators");
    return operators.findValuesAsText("cause");
  }

  private static String[] question() {
    return new String[] {Undisturbed.PREDICATE, "--from=0", "--to=" + END, "--limit=all"};
  }
}
