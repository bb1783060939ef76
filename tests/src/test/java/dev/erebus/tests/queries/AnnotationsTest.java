package dev.erebus.tests.queries;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.car.Annotations;
import dev.erebus.examples.car.ArgoverseSweeps;
import dev.erebus.examples.car.GeneratedSweeps;
import dev.erebus.examples.car.Sighting;
import dev.erebus.examples.car.Sweep;
import dev.erebus.tests.queries.Batch.Outcome;
import dev.erebus.tests.queries.Run.Stamped;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnnotationsTest {
  private static final String BICYCLE = "BICYCLE";
  private static final String PEDESTRIAN = "PEDESTRIAN";

  @TempDir Path folder;

  /** The sweeps lie on both sides of 00:20, where a branch of P2 starts. */
  @Test
  void explainsGeneratedSweeps() {
    Run<Sweep> run =
        Run.ofStretch(folder, new Annotations(), new GeneratedSweeps(1), 1_185_000, 1_210_000);
    Batch batch = batch(run.input);

    assertThat(run.check(batch, "P1", AnnotationsTest::p1))
        .contains("F1", "F3", "J1.left", "J1.right", "K");
    assertThat(run.check(batch, "P2", AnnotationsTest::p2))
        .containsExactly("F1", "J1.left", "J1.right", "K");
    assertThat(run.check(batch, "T", o -> true))
        .containsExactly("F1", "F2", "F3", "J1.left", "J1.right", "K");
  }

  @Test
  void tracesEachTupleToItsSweeps() {
    Run<Sweep> run =
        Run.withProvenance(folder, new Annotations(), new GeneratedSweeps(1), 57_000, 63_000);
    Provenance<Sweep> provenance = new Provenance<>(run, "label <> 'VEHICLE' AND rowtime = 62999");

    assertThat(
            provenance.check(
                batch(run.input), o -> !o.mayBe("label", "VEHICLE") && o.rowtime() == 62_999))
        .contains("F1", "F2", "F3", "J1.left", "K");
    assertThat(
            provenance.checkWithout(
                "rowtime IN (59000, 62900)",
                sweep -> sweep.time() == 59_000 || sweep.time() == 62_900))
        .containsExactly("changes", "derivable", "vanishes");
  }

  @Test
  void explainsTheArgoverseLog() {
    Path file = Run.realData("argoverse2/annotations.feather");
    Run<Sweep> run = Run.ofFile(folder, new Annotations(), new ArgoverseSweeps(file));
    Batch batch = batch(run.input);

    List<Sighting> all = run.input.stream().flatMap(s -> Stream.of(s.tuple().lidar)).toList();
    assertThat(run.input).hasSize(156);
    assertThat(all).hasSize(11_364).filteredOn(s -> s.label.equals(PEDESTRIAN)).hasSize(2073);
    assertThat(batch.at("F1")).hasSize(11_364 - 485);
    assertThat(run.check(batch, "P1", AnnotationsTest::p1)).contains("F3");
    assertThat(run.check(batch, "P2", AnnotationsTest::p2)).contains("F1", "J1.left", "K");
    assertThat(run.check(batch, "T", o -> true)).contains("F1", "F2", "F3", "J1.left", "K");
  }

  private static boolean p1(Outcome o) {
    boolean highBicycle =
        o.inMinutes(0, 160)
            && o.mayBe("label", BICYCLE)
            && o.may("minZ", z -> z > 1)
            && o.may("count", n -> n >= 2 && n <= 50);
    boolean pedestrianAhead =
        o.inMinutes(15, 140)
            && o.mayBe("label", PEDESTRIAN)
            && o.may("minX", x -> o.may("minY", y -> x > 0.25 * y));
    return highBicycle || pedestrianAhead;
  }

  private static boolean p2(Outcome o) {
    return o.inMinutes(20, 120) && o.mayBe("target", BICYCLE) && o.mayBe("label", "VEHICLE")
        || o.inMinutes(0, 120) && o.mayBe("label", PEDESTRIAN);
  }

  private record Window(String key, long stamp) {}

  private record Seen(Sighting sighting, Stamped<Sweep> sweep) {
    long time() {
      return sweep.time();
    }
  }

  private static Batch batch(List<Stamped<Sweep>> input) {
    Batch batch = new Batch();
    addBicycles(batch, input);
    addPedestrians(batch, input);
    return batch;
  }

  /** Here and below, a sighting's z stands for minZ: it is the most that minZ could have been. */
  private static void addBicycles(Batch batch, List<Stamped<Sweep>> input) {
    Map<Window, List<Seen>> near = new HashMap<>();
    for (Stamped<Sweep> sweep : input) {
      List<Long> windows = Batch.windowsOf(sweep.time(), 6000, 3000);
      for (Sighting s : sweep.tuple().lidar) {
        if (s.label.equals(BICYCLE) && Math.max(Math.abs(s.x), Math.abs(s.y)) < 20) {
          windows.forEach(
              w ->
                  near.computeIfAbsent(new Window(s.key, w), k -> new ArrayList<>())
                      .add(new Seen(s, sweep)));
        } else {
          batch
              .add(
                  "F1",
                  sweep.time(),
                  s,
                  windows,
                  Map.of("target", BICYCLE, "label", s.label, "minZ", s.z))
              .from(List.of(sweep));
        }
      }
    }
    near.forEach(
        (window, seen) -> addAlert(batch, seen.size() > 30 ? "K" : "F2", window.stamp, seen));
  }

  private static void addPedestrians(Batch batch, List<Stamped<Sweep>> input) {
    List<Seen> pedestrians = new ArrayList<>();
    for (Stamped<Sweep> sweep : input) {
      for (Sighting s :
          Stream.of(sweep.tuple().left, sweep.tuple().right).flatMap(Stream::of).toList()) {
        if (s.label.equals(PEDESTRIAN)) {
          pedestrians.add(new Seen(s, sweep));
        } else {
          addUnpaired(batch, "F3", new Seen(s, sweep));
        }
      }
    }
    for (List<Seen> track :
        pedestrians.stream().collect(groupingBy(p -> p.sighting.key)).values()) {
      track.forEach(one -> pair(batch, one, track));
    }
  }

  private static void pair(Batch batch, Seen one, List<Seen> track) {
    boolean paired = false;
    for (long window : Batch.windowsOf(one.time(), 2000, 1000)) {
      for (Seen other : track) {
        if (other.sighting.sensor != one.sighting.sensor
            && other.time() > window - 2000
            && other.time() <= window) {
          paired = true;
          addAlert(batch, "K", window, List.of(one, other));
        }
      }
    }
    if (!paired) {
      addUnpaired(batch, "J1.left", one);
      addUnpaired(batch, "J1.right", one);
    }
  }

  private static void addUnpaired(Batch batch, String at, Seen seen) {
    Sighting s = seen.sighting;
    batch
        .add(
            at,
            seen.time(),
            s,
            Batch.windowsOf(seen.time(), 2000, 1000),
            Map.of("target", PEDESTRIAN, "label", s.label, "count", 2, "minZ", s.z))
        .from(List.of(seen.sweep));
  }

  private static void addAlert(Batch batch, String at, long stamp, List<Seen> group) {
    List<Sighting> seen = group.stream().map(Seen::sighting).toList();
    Sighting first = seen.get(0);
    Map<String, ?> alert =
        Map.of(
            "target", first.label,
            "key", first.key,
            "label", first.label,
            "count", seen.size(),
            "minX", seen.stream().mapToDouble(s -> s.x).min().orElseThrow(),
            "minY", seen.stream().mapToDouble(s -> s.y).min().orElseThrow(),
            "minZ", seen.stream().mapToDouble(s -> s.z).min().orElseThrow());
    batch
        .add(at, stamp, alert, List.of(stamp), alert)
        .from(group.stream().map(Seen::sweep).toList());
  }
}
