package dev.erebus.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.erebus.tests.harness.Captured;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Folders;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Searches every byte of a job's channel, log and answers for what {@code erebus.redact} names. */
class SecretsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String SECRET = "hushhush";

  @TempDir Path folder;
  private String log;

  public static final class User {
    public String name;
    public String email;
  }

  public static final class Signup {
    public User user;
    public int score;
    public Map<String, String> tags = new HashMap<>();
  }

  public static final class Letter {
    public String name;
    public String to;
    public int score;

    public static Letter of(String name, String to, int score) {
      Letter letter = new Letter();
      letter.name = name;
      letter.to = to;
      letter.score = score;
      return letter;
    }
  }

  private static Signup signup(String name, int score) {
    Signup signup = new Signup();
    signup.user = new User();
    signup.user.name = name;
    signup.user.email = SECRET + score + "@example.com";
    signup.score = score;
    return signup;
  }

  private static DataStream<Signup> signups(Job job) {
    Signup tagged = signup("margaret", 5);
    tagged.tags.put("email", SECRET);
    Script<Signup> script = new Script<>(TypeInformation.of(Signup.class));
    script.emit(signup("barbara", 0), 1).emit(tagged, 2).emit(signup("margaret", 9), 3);
    return job.source(script.watermark(70_000).emit(signup("frances", 7), 4).end());
  }

  private static DataStream<String> lines(Job job, String format) {
    Script<String> script = new Script<>(Types.STRING);
    script.emit(format.formatted("barbara", SECRET + 1, 0), 1);
    script.emit(format.formatted("margaret", SECRET + 2, 5), 2);
    return job.source(script.emit("#" + format.formatted("", SECRET, 0), 3).end())
        .filter(line -> !line.startsWith("#"))
        .name("Raw");
  }

  private static DataStream<String> jsonLines(Job job) {
    return lines(job, "{\"user\": {\"name\": \"%s\", \"email\": \"%s\"}, \"score\": %d}");
  }

  /** The job is also run with nothing redacted, to show that the search can find the secret. */
  private Cli run(String names, Consumer<Job> query) throws IOException {
    assertThat(everything(run(folder.resolve("open"), "", query))).contains(SECRET);
    Cli cli = run(folder.resolve("redacted"), names, query);
    assertThat(everything(cli)).doesNotContain(SECRET);
    return cli;
  }

  private Cli run(Path in, String names, Consumer<Job> query) {
    try (Captured err = Captured.err();
        Job job = new Job(in, "erebus.redact=" + names, "erebus.ask=TRUE", "erebus.ask-of=K")) {
      query.accept(job);
      job.run();
      log = err.text();
      assertThat(log).doesNotContain("Erebus is off", "has stopped");
      return job.cli;
    }
  }

  private String everything(Cli cli) throws IOException {
    return (log + cli.run("text", "show").out() + Folders.text(cli.channel))
        .toLowerCase(Locale.ROOT);
  }

  @Test
  void copiesKeysWinnersLateTuplesAndConstants() throws IOException {
    Cli cli =
        run(
            "email",
            job ->
                job.sink(
                    signups(job)
                        .filter(signup -> !signup.user.email.equals(SECRET + "0@example.com"))
                        .name("Blocked")
                        .map(s -> Letter.of(s.user.name, "<" + s.user.email.toUpperCase(), s.score))
                        .name("Address")
                        .keyBy(letter -> letter.to.substring(0, 9))
                        .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
                        .maxBy("score")
                        .name("Best")));

    cli.ask("name = 'barbara'").hasVerdict("missing").has("Blocked", "complete", 1);
    cli.ask("name = 'margaret' AND score = 5").hasVerdict("missing").has("Best", "complete", 1);
    cli.ask("\"to\" = 'x'").hasVerdict("unknown");
    assertThat(log).contains("to from Address is redacted too: it holds email");
  }

  @Test
  void whatItIsCopiedFromAndOtherCopiesOfThat() throws IOException {
    Cli cli =
        run(
            "to,tags",
            job -> {
              DataStream<Signup> kept = signups(job).filter(s -> s.score > 0).name("F");
              job.sink(kept.map(s -> Letter.of(s.user.name, s.user.email, s.score)));
              job.sink(kept.map(s -> s.user.email.trim()), "Other");
            });

    cli.ask("name = 'barbara'", "--of", "K").has("F", "complete", 1);
  }

  @Test
  void theTextThatItIsParsedFromAndWrittenTo() throws IOException {
    Cli cli =
        run(
            "user.email",
            job ->
                job.sink(
                    jsonLines(job)
                        .map(line -> JSON.readValue(line, Signup.class))
                        .filter(signup -> signup.score > 0)
                        .name("F")
                        .map(signup -> signup.user.name + "," + signup.user.email)));

    cli.ask("score = 0").hasVerdict("missing").has("F", "complete", 1);
    cli.ask("score = 5").hasVerdict("met");
  }

  @Test
  void aPathWithinJsonThatIsNoAttribute() throws IOException {
    Cli cli =
        run(
            "user.email",
            job ->
                job.sink(
                    jsonLines(job)
                        .map(line -> JSON.readTree(line))
                        .returns(JsonNode.class)
                        .filter(node -> node.get("score").asInt() > 0)
                        .name("F")
                        .map(
                            node ->
                                Letter.of(
                                    node.get("user").get("name").asText(),
                                    node.get("user").get("email").asText(),
                                    node.get("score").asInt()))));

    cli.ask("name = 'barbara'").hasVerdict("missing").has("F", "complete", 1);
    cli.ask("name = 'grace'").hasVerdict("missing").has("F", "complete", 0);
  }

  @Test
  void aFieldOfALine() throws IOException {
    Cli cli =
        run(
            "to",
            job ->
                job.sink(
                    lines(job, "%s,%s,%d")
                        .map(line -> line.split(","))
                        .map(parts -> Letter.of(parts[0], parts[1], Integer.parseInt(parts[2])))
                        .filter(letter -> letter.score > 0)
                        .name("F")));

    cli.ask("score = 0").has("F", "complete", 1);
  }

  @Test
  void textWithNoMappingIsSuspectedUnlessItIsCleared() throws IOException {
    Consumer<Job> query =
        job ->
            job.sink(
                signups(job)
                    .map(
                        s ->
                            Letter.of(
                                String.format("%s", s.user.name),
                                String.format("%s", s.user.email),
                                s.score))
                    .name("Format"));

    run("email", query).ask("name = 'barbara'").hasVerdict("unknown");
    assertThat(log)
        .contains("as far as Erebus can tell from Format, it may hold email", "add !name");
    Cli cleared = run(folder.resolve("cleared"), "email,!name", query);
    cleared.ask("name = 'barbara'").hasVerdict("met");
    assertThat(everything(cleared)).doesNotContain(SECRET);
  }

  @Test
  void aFalseDeclarationASideOutputAndAUnion() throws IOException {
    OutputTag<Letter> aside = new OutputTag<>("aside", TypeInformation.of(Letter.class));
    run(
        "email",
        job -> {
          job.erebus.mapping("Address", "to", "user.name");
          DataStream<Signup> signups = signups(job);
          SingleOutputStreamOperator<Signup> routed =
              signups.process(
                  new ProcessFunction<Signup, Signup>() {
                    @Override
                    public void processElement(Signup s, Context context, Collector<Signup> out) {
                      context.output(aside, Letter.of(s.user.email, "", s.score));
                    }
                  });
          job.sink(
              signups
                  .map(s -> Letter.of(s.user.name, s.user.email, s.score))
                  .name("Address")
                  .union(routed.getSideOutput(aside)));
        });
  }
}
