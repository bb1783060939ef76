package dev.erebus.tests.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The real erebus command, pointed at one channel. */
public final class Cli {
  /** Null if the channel is not a local folder. */
  public final Path channel;

  public final String location;
  private final Map<String, String> environment;

  public Cli(Path channel) {
    this(channel, channel.toString(), Map.of());
  }

  /** For a channel on a server, which the command reaches by these variables alone. */
  public Cli(String location, Map<String, String> environment) {
    this(null, location, environment);
  }

  private Cli(Path channel, String location, Map<String, String> environment) {
    this.channel = channel;
    this.location = location;
    this.environment = environment;
  }

  /** The same, with one more variable. */
  public Cli with(String variable, String value) {
    Map<String, String> more = new HashMap<>(environment);
    more.put(variable, value);
    return new Cli(channel, location, more);
  }

  public Command start(String format, String command, String... arguments) {
    List<String> words = new ArrayList<>(List.of(System.getProperty("test.cli"), command));
    words.addAll(List.of("--channel", location, "--format", format));
    words.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(words);
    builder.environment().keySet().removeIf(name -> name.matches("(?i)AWS_.*|EREBUS_.*|.*_proxy"));
    builder.environment().putAll(environment);
    return new Command(builder);
  }

  public Command.Result run(String format, String command, String... arguments) {
    try (Command started = start(format, command, arguments)) {
      return started.await();
    }
  }

  public Answer ask(String... arguments) {
    return new Answer(run("json", "ask", arguments));
  }

  public Answer ask(String predicate, long from, long to) {
    return ask(predicate, "--from", "" + from, "--to", "" + to);
  }

  public Answer show(String... id) {
    return new Answer(run("json", "show", id));
  }

  /** Returns the question's id. */
  public String detach(String... arguments) {
    String[] all =
        Stream.concat(Stream.of(arguments), Stream.of("--detach")).toArray(String[]::new);
    return run("json", "ask", all).succeeded().json().required("id").asText();
  }

  /** The tuples of an earlier question, each with its input, reason and rowtime. */
  public List<JsonNode> rows(String id) {
    return run("jsonl", "show", id).jsonLines();
  }

  /** The ids of the {@link Event}s that an earlier question found at one input. */
  public List<Integer> ids(String id, String input) {
    return rows(id).stream()
        .filter(row -> row.required("at").asText().equals(input))
        .map(row -> row.requiredAt("/tuple/id").asInt())
        .sorted()
        .toList();
  }

  public JsonNode newestJob() {
    return run("json", "jobs").succeeded().json().required(0);
  }

  public JsonNode graph() {
    return run("json", "graph").succeeded().json();
  }

  /** Waits until every input on the way to K has reported this watermark. */
  public void awaitWatermark(long watermark) {
    String id = detach("TRUE", "--of", "K", "--limit", "0");
    Await.value(() -> show(id), answer -> answer.hasReached(watermark));
    run("json", "cancel", id).succeeded();
  }

  public int countRuns() {
    Command.Result jobs = run("json", "jobs");
    return jobs.exit() == 0 ? jobs.json().size() : 0;
  }

  /** The folder of the newest run. */
  public Path runFolder() {
    return channel.resolve(newestJob().required("run").asText());
  }
}
