package dev.erebus.examples.car;

import dev.erebus.Erebus;
import dev.erebus.examples.common.Example;
import dev.erebus.examples.common.TimeRanges;
import dev.erebus.examples.source.Feed;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.util.Collector;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** CAR: bicycles that stay near a car, and pedestrians that both of its cameras see. */
@Command(name = "car", description = "finds bicycles near a car and pedestrians in front of it")
public final class Annotations extends Example<Sweep> {
  /** Three hours. */
  private static final long DEFAULT_TUPLES = 108_000;

  @Option(
      names = "--input",
      paramLabel = "FILE",
      description = "Argoverse 2 annotations.feather (default: generate)")
  private Path input;

  public Annotations() {
    super("CAR");
  }

  public static void main(String[] args) throws Exception {
    new Annotations().runAsMain(args);
  }

  @Override
  public DataStream<Alert> query(DataStream<Sweep> sweeps) {
    // The code takes the label of one sighting. That all those of an object have the same is a fact
    // about the data.
    Erebus.attach(sweeps.getExecutionEnvironment())
        .mapping("AG1", "label", "label")
        .mapping("J1.left", "label", "label");

    // Filtering beside the source saves shuffling whole sweeps.
    int chained = sweeps.getParallelism();
    DataStream<Alert> bicycles =
        sweeps
            .flatMap(Annotations::flattenLidar)
            .returns(Sighting.class)
            .name("M1")
            .setParallelism(chained)
            .filter(
                s -> Sighting.BICYCLE.equals(s.label) && Math.abs(s.x) < 20 && Math.abs(s.y) < 20)
            .name("F1")
            .setParallelism(chained)
            .keyBy(s -> s.key)
            .window(SlidingEventTimeWindows.of(Duration.ofSeconds(6), Duration.ofSeconds(3)))
            .aggregate(new SummariseBicycle())
            .name("AG1")
            .filter(alert -> alert.count > 30)
            .name("F2");

    DataStream<Sighting> pedestrians =
        sweeps
            .flatMap(Annotations::flattenCameras)
            .returns(Sighting.class)
            .name("M2")
            .setParallelism(chained)
            .filter(s -> Sighting.PEDESTRIAN.equals(s.label))
            .name("F3")
            .setParallelism(chained);

    DataStream<Alert> seenByBoth =
        pedestrians
            .join(pedestrians)
            .where(new KeyAndWhetherFrom(Sensor.LEFT))
            .equalTo(new KeyAndWhetherFrom(Sensor.RIGHT))
            .window(SlidingEventTimeWindows.of(Duration.ofSeconds(2), Duration.ofSeconds(1)))
            .apply(Annotations::pair);
    // Flink 1.20 declares a join's result as a plain DataStream, which cannot be named.
    ((SingleOutputStreamOperator<Alert>) seenByBoth).name("J1");

    return bicycles.union(seenByBoth);
  }

  private static void flattenLidar(Sweep sweep, Collector<Sighting> out) {
    emit(sweep.lidar, out);
  }

  private static void flattenCameras(Sweep sweep, Collector<Sighting> out) {
    emit(sweep.left, out);
    emit(sweep.right, out);
  }

  private static void emit(Sighting[] sightings, Collector<Sighting> out) {
    for (Sighting sighting : sightings) {
      out.collect(sighting);
    }
  }

  private static Alert pair(Sighting one, Sighting other) {
    return new Alert(Sighting.PEDESTRIAN).add(one).add(other);
  }

  /** With opposite cameras on the join's two sides, keys are equal where the cameras differ. */
  private static final class KeyAndWhetherFrom
      implements KeySelector<Sighting, Tuple2<String, Boolean>> {
    private static final long serialVersionUID = 1L;

    private final Sensor camera;

    KeyAndWhetherFrom(Sensor camera) {
      this.camera = camera;
    }

    @Override
    public Tuple2<String, Boolean> getKey(Sighting sighting) {
      return Tuple2.of(sighting.key, sighting.sensor == camera);
    }
  }

  @Override
  protected String p1(TimeRanges ranges) {
    return ("(" + ranges.minutes(0, 160))
        + " AND label = 'BICYCLE' AND minZ > 1 AND count BETWEEN 2 AND 50)"
        + (" OR (" + ranges.minutes(15, 140))
        + " AND label = 'PEDESTRIAN' AND minX > 0.25 * minY)";
  }

  @Override
  protected String p2(TimeRanges ranges) {
    return ("(" + ranges.minutes(20, 120) + " AND target = 'BICYCLE' AND label = 'VEHICLE')")
        + (" OR (" + ranges.minutes(0, 120) + " AND label = 'PEDESTRIAN')");
  }

  @Override
  protected Feed<Sweep> feed() {
    if (readsFile()) {
      return new ArgoverseSweeps(input);
    }
    return new GeneratedSweeps(seed).first(tuples(DEFAULT_TUPLES));
  }
}
