package dev.erebus.tests.inference;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.erebus.tests.harness.Cli;
import dev.erebus.tests.harness.Job;
import dev.erebus.tests.harness.Script;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.WindowedStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JSON strings in, parsed with Jackson, filtered, keyed, windowed, and written back to JSON. */
class JsonJobTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  public static final class Click {
    public String user;
    public String type;
  }

  public static final class Total {
    public String user;
    public long clicks;
    public long until;
  }

  private Cli run(Function<DataStream<String>, DataStream<String>> query) {
    Script<String> lines = new Script<>(Types.STRING);
    List<String> clicks =
        List.of("u1 click", "u42 Click", "u7 view", "u42 Click", "u1 view", "u42 Click");
    for (int at = 0; at < clicks.size(); at++) {
      lines.emit(
          "{\"user\": \"%s\", \"type\": \"%s\"}".formatted((Object[]) clicks.get(at).split(" ")),
          25_000L * at);
    }
    try (Job job = new Job(folder)) {
      job.sink(query.apply(job.source(lines.end())));
      job.run();
      return job.cli;
    }
  }

  private static <T> WindowedStream<T, String, TimeWindow> byMinute(
      DataStream<T> tuples, KeySelector<T, String> key) {
    return tuples
        .keyBy(key, Types.STRING)
        .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)));
  }

  private static void assertPrecise(Cli cli) {
    cli.ask("user = 'u42'")
        .hasVerdict("missing")
        .has("Clicks", "complete", 3)
        .showsAt("Clicks", "/match", "exact")
        .shows("/absent_paths", "[]");
    assertThat(cli.run("text", "show").out()).contains("to be 'click', but saw 'Click'");
    cli.ask("user = 'u1'").hasVerdict("met").has("Clicks", "complete", 1);
  }

  @Test
  void throughClasses() {
    Cli cli =
        run(
            lines ->
                byMinute(
                        lines
                            .filter(line -> !line.contains("u7"))
                            .name("Raw")
                            .map(line -> JSON.readValue(line, Click.class))
                            .filter(click -> "click".equals(click.type))
                            .name("Clicks"),
                        click -> click.user)
                    .apply(
                        (String user,
                            TimeWindow window,
                            Iterable<Click> clicks,
                            Collector<Total> out) -> {
                          Total total = new Total();
                          total.user = user;
                          total.until = window.getEnd();
                          clicks.forEach(click -> total.clicks++);
                          out.collect(total);
                        },
                        TypeInformation.of(Total.class))
                    .map(total -> JSON.writeValueAsString(total)));

    assertPrecise(cli);
    cli.ask("user = 'u42'").has("Raw", "complete", 0);
    cli.ask("user = 'u7'").has("Raw", "complete", 1);
    cli.ask("user = 'u42' AND until = '1970-01-01 00:02'")
        .has("Clicks", "complete", 1)
        .showsAt("Clicks", "/match", "exact");
    assertThat(cli.run("text", "ask", "usr = 'u42'").err())
        .contains("did you mean user?", "This asked the newest job in the channel,");
  }

  @Test
  void throughTrees() {
    Cli cli =
        run(
            lines ->
                byMinute(
                        lines
                            .map(line -> JSON.readTree(line))
                            .returns(JsonNode.class)
                            .filter(click -> click.get("type").asText().equals("click"))
                            .name("Clicks"),
                        click -> click.get("user").asText())
                    .apply(
                        (String user,
                            TimeWindow window,
                            Iterable<JsonNode> clicks,
                            Collector<String> out) ->
                            out.collect(
                                JSON.createObjectNode()
                                    .put("user", user)
                                    .put("until", window.getEnd())
                                    .toString()),
                        Types.STRING));

    assertPrecise(cli);
    cli.ask("usr = 'u42'").shows("/absent_paths", "[\"value.usr\"]");
    assertThat(cli.run("text", "show").out()).contains("No record had a value at value.usr");
  }
}
