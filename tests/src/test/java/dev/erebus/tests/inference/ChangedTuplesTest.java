package dev.erebus.tests.inference;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.erebus.tests.harness.Events;
import dev.erebus.tests.harness.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Code that changes a tuple on its way hides none that was dropped before it. */
class ChangedTuplesTest {
  private static final String SHOUTED = "town = 'OSLO'";
  private static final List<Predicate<Parcel>> RULES = new ArrayList<>();

  @TempDir Path folder;

  /** By sink, what the parcel 1 would have satisfied there. */
  private final Map<String, String> conditions = new LinkedHashMap<>();

  private DataStream<Parcel> parcels;

  private void start(Job job) {
    parcels = job.source(new Events().kept(1, 2).end()).map(event -> new Parcel(event.id));
  }

  /**
   * A branch in which "Before NAME" drops the parcel 1, and {@code rest} leads to the sink NAME.
   */
  private void branch(
      Job job, String name, String condition, Function<DataStream<Parcel>, DataStream<?>> rest) {
    DataStream<Parcel> own = parcels.map(parcel -> new Parcel(parcel.id));
    job.sink(rest.apply(own.filter(parcel -> parcel.id != 1).name("Before " + name)), name);
    conditions.put(name, condition);
  }

  private void filter(Job job, String name, String condition, FilterFunction<Parcel> filter) {
    branch(job, name, condition, stream -> stream.filter(filter).name("In " + name));
  }

  private void assertEachDropIsFound(Job job) {
    job.run();
    conditions.forEach(
        (name, condition) ->
            job.cli
                .ask("id = 1 AND " + condition, "--of", name)
                .has("Before " + name, "complete", 1));
  }

  @Test
  void inAFilter() {
    RULES.add(parcel -> !parcel.shout().isEmpty());
    try (Job job = new Job(folder)) {
      start(job);
      filter(job, "map", "labels['seen'] = 'y'", p -> p.labels.put("seen", "y") == null);
      filter(job, "list", "cardinality(notes) = 1", p -> Collections.addAll(p.notes, "seen"));
      filter(job, "array", "sizes[1] = 2", p -> ++p.sizes[0] > 0);
      filter(job, "nested", "sender.name = 'bo'", p -> (p.sender.name = "bo") != null);
      filter(job, "lambda", SHOUTED, p -> Optional.of(p).map(Parcel::shout).isPresent());
      filter(job, "helper", SHOUTED, new Inspecting());
      filter(job, "override", SHOUTED, Parcel::isReady);
      filter(job, "registry", SHOUTED, p -> RULES.get(0).test(p));
      filter(
          job,
          "reflection",
          SHOUTED,
          p -> {
            Parcel.class.getField("town").set(p, "OSLO");
            return true;
          });
      assertEachDropIsFound(job);

      job.cli
          .ask("id = 3 AND " + SHOUTED, "--of", "lambda")
          .has("Before lambda", "complete", 0)
          .showsAt(
              "Before lambda",
              "/ignored_because/0",
              "town may be changed at In lambda, or on its way from there");
    }
  }

  @Test
  void inASelectorAPartitionerOrAWatermarkStrategy() {
    WatermarkStrategy<Parcel> stamping =
        WatermarkStrategy.<Parcel>noWatermarks()
            .withTimestampAssigner((p, t) -> p.shout().length());
    TumblingEventTimeWindows windows = TumblingEventTimeWindows.of(Duration.ofSeconds(1));
    try (Job job = new Job(folder)) {
      start(job);
      branch(job, "selector", SHOUTED, stream -> stream.keyBy(Parcel::shout));
      branch(job, "partitioner", SHOUTED, s -> s.partitionCustom((key, all) -> 0, Parcel::shout));
      branch(job, "maxBy", SHOUTED, s -> s.keyBy(Parcel::shout).window(windows).maxBy("id"));
      branch(job, "assigner", SHOUTED, s -> s.assignTimestampsAndWatermarks(stamping));
      branch(
          job,
          "generator",
          SHOUTED,
          s -> s.assignTimestampsAndWatermarks(WatermarkStrategy.forGenerator(c -> new Loud())));
      branch(
          job,
          "late",
          SHOUTED,
          stream -> {
            OutputTag<Parcel> late = new OutputTag<>("late", stream.getType());
            return stream
                .keyBy(Parcel::getId)
                .window(windows)
                .sideOutputLateData(late)
                .maxBy("id")
                .getSideOutput(late)
                .keyBy(Parcel::shout);
          });
      assertEachDropIsFound(job);
    }
  }

  @Test
  void inAnotherReaderOfTheSameObject() {
    try (Job job = new Job(folder, "pipeline.object-reuse=true")) {
      start(job);
      branch(
          job,
          "sibling",
          SHOUTED,
          stream -> {
            job.sink(stream.filter(parcel -> true).map(Parcel::shout), "first");
            return stream.filter(parcel -> true);
          });
      assertEachDropIsFound(job);

      job.cli.ask("id = 3", "--of", "sibling").has("Before sibling", "complete", 0);
    }
  }

  @Test
  void codeThatOnlyReadsIsProvenTo() {
    Set<String> seen = new HashSet<>();
    Map<String, FilterFunction<Parcel>> readers =
        Map.of(
            "getter", p -> p.getId() > 0,
            "stream", p -> p.notes.stream().noneMatch(note -> note.matches(p.town)),
            "lookup", p -> !p.labels.containsValue(p.town) && p.labels.get(p.town) == null,
            "optional", p -> Optional.of(p).map(own -> own.sender.name).isPresent(),
            "format", p -> String.format("%s %s", p, p.sizes[0]).length() > 0,
            "set of its own", p -> seen.add(p.town + p.notes.size()),
            "helper", new Weighing(),
            "logger",
                p -> {
                  LoggerFactory.getLogger("parcels").trace("{}", p);
                  return Stream.of(p).allMatch(own -> own.id > 0);
                });
    try (Job job = new Job(folder)) {
      start(job);
      readers.forEach((name, reader) -> job.sink(parcels.filter(reader).name(name), "K " + name));
      SingleOutputStreamOperator<Parcel> stamped =
          parcels.assignTimestampsAndWatermarks(
              WatermarkStrategy.<Parcel>forBoundedOutOfOrderness(Duration.ZERO)
                  .withTimestampAssigner((parcel, unused) -> parcel.getId()));
      job.sink(stamped.name("stamps").keyBy(p -> p.town + p.notes).maxBy("id").name("greatest"));
      job.run();

      for (JsonNode operator : job.cli.graph().required("operators")) {
        boolean takesTuples = !Set.of("source", "sink").contains(operator.get("kind").asText());
        assertThat(operator.path("leaves_input").asBoolean() || !takesTuples)
            .as("%s", operator)
            .isTrue();
        assertThat(operator.has("changes_input")).as("%s", operator).isFalse();
      }
    }
  }

  @Test
  void withInferenceOffAFilterKeepsOnlyWhatIsDeclared() {
    try (Job job = new Job(folder, "erebus.infer=false")) {
      job.erebus.mapping("Before unread", "id", "id");
      job.erebus.mapping("In unread", "id", "id");
      start(job);
      filter(job, "unread", SHOUTED, parcel -> !parcel.shout().isEmpty());
      assertEachDropIsFound(job);

      job.cli.ask("id = 3").has("Before unread", "complete", 0);
    }
  }

  private interface Inspector {
    boolean inspect(Parcel parcel);
  }

  private static final class Inspecting extends RichFilterFunction<Parcel> {
    private static final long serialVersionUID = 1L;
    private transient Inspector inspector;

    @Override
    public void open(OpenContext context) {
      inspector = parcel -> !parcel.shout().isEmpty();
    }

    @Override
    public boolean filter(Parcel parcel) {
      return inspector.inspect(parcel);
    }
  }

  private static final class Scales {
    private final Map<String, Integer> weighed = new LinkedHashMap<>();

    boolean accept(Parcel parcel) {
      return weighed.merge(parcel.town, parcel.id, Integer::sum) > 0;
    }
  }

  private static final class Weighing extends RichFilterFunction<Parcel> {
    private static final long serialVersionUID = 1L;
    private transient Scales scales;

    @Override
    public void open(OpenContext context) {
      scales = new Scales();
    }

    @Override
    public boolean filter(Parcel parcel) {
      return scales.accept(parcel);
    }
  }

  /** No job makes one, but a source could. */
  static final class Express extends Parcel {
    @Override
    boolean isReady() {
      return !shout().isEmpty();
    }
  }

  private static final class Loud implements WatermarkGenerator<Parcel> {
    @Override
    public void onEvent(Parcel parcel, long timestamp, WatermarkOutput output) {
      parcel.shout();
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }
}
