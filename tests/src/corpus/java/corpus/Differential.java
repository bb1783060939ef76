package corpus;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.erebus.TranslatedPredicate;
import dev.erebus.Translator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Runs the corpus on Flink, and prints a line for each function: its name, a tab, and each way in
 * which what was inferred differs from what happened.
 */
public final class Differential {
  private static final int TUPLES = 10 * Corpus.WINDOW;

  private final List<In> inputs =
      LongStream.range(0, TUPLES).mapToObj(In::generate).collect(Collectors.toList());
  private final Map<String, JsonNode> operators = new HashMap<>();
  private final List<String> faults = new ArrayList<>();
  private Translator translator;

  private Differential() {}

  /** The arguments are the channel, and then the classes that add functions to the corpus. */
  public static void main(String[] args) throws Exception {
    Differential differential = new Differential();
    List<Corpus.Entry> entries =
        differential.run(Path.of(args[0]), Arrays.copyOfRange(args, 1, args.length));
    for (Corpus.Entry entry : entries) {
      try {
        differential.check(entry);
      } catch (IllegalArgumentException refused) {
        differential.require(false, refused.getMessage());
      }
      System.out.println(entry.name + "\t" + String.join("; ", differential.faults));
      differential.faults.clear();
    }
  }

  private List<Corpus.Entry> run(Path channel, String[] parts) throws Exception {
    Configuration configuration =
        Configuration.fromMap(
            Map.of(
                "erebus.channel",
                channel.toString(),
                "parallelism.default",
                "1",
                "rest.bind-address",
                "127.0.0.1",
                "jobmanager.bind-host",
                "127.0.0.1",
                "taskmanager.bind-host",
                "127.0.0.1"));
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(configuration);
    // Out of order, so that sessions have to merge.
    WatermarkStrategy<In> byTime =
        WatermarkStrategy.<In>noWatermarks().withTimestampAssigner((in, unused) -> in.at);
    Corpus corpus =
        new Corpus(
            env.fromSequence(0, TUPLES - 1)
                .map(at -> In.generate(at * 49 % TUPLES))
                .assignTimestampsAndWatermarks(byTime));
    for (String part : parts) {
      Class.forName(part).getDeclaredMethod("addTo", Corpus.class).invoke(null, corpus);
    }
    env.execute();

    try (Stream<Path> runs = Files.list(channel)) {
      String graph = Files.readString(runs.findFirst().orElseThrow().resolve("graph.json"));
      new ObjectMapper()
          .readTree(graph)
          .get("operators")
          .forEach(operator -> operators.put(operator.get("name").asText(), operator));
      translator = Translator.of(graph);
    }
    return corpus.entries;
  }

  private void check(Corpus.Entry entry) throws Exception {
    Queue<Tuple2<Long, Map<String, Object>>> outputs = Corpus.OUTPUTS.get(entry.name);
    require(!outputs.isEmpty(), "gave nothing");
    if (entry.isFilter) {
      checkFilter(entry, outputs.stream().map(output -> output.f0).collect(Collectors.toSet()));
      return;
    }
    String operator = entry.tag == null ? entry.name : entry.name.replace("/" + entry.tag, "");
    String[] expected = entry.expected.split("\\|", -1);
    for (int side = 0; side < expected.length; side++) {
      String own = expected.length == 1 ? operator : operator + (side == 0 ? ".left" : ".right");
      String input = entry.checkedAt == null ? own : entry.checkedAt;
      JsonNode edge = operators.get(operator).get("inputs").get(side);
      JsonNode maps =
          entry.tag == null
              ? edge.path("maps")
              : operators.get(operator).at("/side_maps/" + entry.tag);
      for (Tuple2<Long, Map<String, Object>> output : outputs) {
        if (!isExplained(entry, input, output)) {
          require(false, "no input at " + input + " agrees with " + output + " by " + maps);
          break;
        }
      }
      for (String word : expected[side].strip().split(" +")) {
        String attribute = word.replaceFirst("^[-~]", "");
        String found =
            maps.has(attribute)
                ? maps.get(attribute).asText()
                : "unmapped: "
                    + edge.at("/unmapped/" + attribute)
                    + operators.get(operator).path("not_inferred");
        require(
            word.isEmpty() || maps.has(attribute) != word.startsWith("-"),
            attribute + " at " + input + " is " + found);
        if (word.equals(attribute) && maps.has(attribute)) {
          require(
              decides(entry, input, attribute, outputs),
              attribute + " = " + found + " is mostly unknown");
        }
      }
    }
  }

  /**
   * Whether there are inputs that could have given the output, and that satisfy its translation.
   */
  private boolean isExplained(
      Corpus.Entry entry, String input, Tuple2<Long, Map<String, Object>> output) throws Exception {
    String all =
        output.f1.entrySet().stream()
            .map(value -> Values.condition(value.getKey(), value.getValue()))
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" AND "));
    TranslatedPredicate translated =
        translator.translate(all.isEmpty() ? "TRUE" : all, entry.name).at(input);
    Map<Object, List<In>> groups = new HashMap<>();
    for (In in : inputs) {
      if (entry.isInTime.test(in, output.f0)) {
        groups
            .computeIfAbsent(entry.isOnPairs ? in : entry.key.getKey(in), key -> new ArrayList<>())
            .add(in);
      }
    }
    return groups.values().stream()
        .anyMatch(group -> group.stream().allMatch(in -> translated.test(in, in.at)));
  }

  /** An expression that is always unknown agrees with anything. */
  private boolean decides(
      Corpus.Entry entry,
      String input,
      String attribute,
      Collection<Tuple2<Long, Map<String, Object>>> outputs) {
    Object sample =
        outputs.stream()
            .map(output -> output.f1.get(attribute))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    String condition = Values.condition(attribute, sample);
    TranslatedPredicate holds = translator.translate(condition, entry.name).at(input);
    TranslatedPredicate fails =
        translator.translate("NOT (" + condition + ")", entry.name).at(input);
    return inputs.stream().filter(in -> holds.test(in, in.at) && fails.test(in, in.at)).count()
        <= TUPLES / 2;
  }

  private void checkFilter(Corpus.Entry entry, Set<Long> kept) {
    JsonNode filter = operators.get(entry.name);
    String found = filter.path("condition").asText() + (filter.has("condition_lacks") ? "?" : "");
    require(
        found.equals(entry.expected),
        "keeps " + found + " " + filter.path("condition_lacks") + ", not " + entry.expected);
    String condition = filter.path("condition").asText("TRUE");
    TranslatedPredicate holds = translator.translate(condition, entry.name).at(entry.name);
    TranslatedPredicate fails =
        translator.translate("(" + condition + ") IS NOT TRUE", entry.name).at(entry.name);
    Predicate<In> agrees =
        in ->
            kept.contains(in.at) ? holds.test(in) : fails.test(in) || filter.has("condition_lacks");
    inputs.stream()
        .filter(agrees.negate())
        .findFirst()
        .ifPresent(in -> require(false, condition + " is wrong for tuple " + in.at));
    require(
        inputs.stream().filter(in -> holds.test(in) && fails.test(in)).count() <= TUPLES / 2,
        "is mostly unknown");
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      faults.add(otherwise.replace('\n', ' '));
    }
  }
}
