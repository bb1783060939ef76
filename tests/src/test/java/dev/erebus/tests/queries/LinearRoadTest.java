package dev.erebus.tests.queries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.lr.GeneratedReports;
import dev.erebus.examples.lr.LinearRoad;
import dev.erebus.examples.lr.Place;
import dev.erebus.examples.lr.RecordedReports;
import dev.erebus.examples.lr.Report;
import dev.erebus.tests.queries.Batch.Outcome;
import dev.erebus.tests.queries.Run.Stamped;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LinearRoadTest {
  @TempDir Path folder;

  @Test
  void explainsGeneratedTraffic() {
    Run<Report> run =
        Run.ofStretch(folder, new LinearRoad(), new GeneratedReports(1), 300_000, 520_000);
    Batch batch = batch(run.input);

    assertThat(run.check(batch, "P1", o -> o.inMinutes(10, 240) && onFarRamp(o)))
        .contains("F1", "F2");
    assertThat(run.check(batch, "P2", o -> o.inMinutes(0, 100) && allEven(o)))
        .contains("F1", "F2", "F3", "K");
    assertThat(run.check(batch, "T", o -> true)).contains("F1", "F2", "F3", "F4", "K");
  }

  @Test
  void tracesEachTupleToItsReports() {
    Run<Report> run =
        Run.withProvenance(folder, new LinearRoad(), new GeneratedReports(1), 300_000, 420_000);
    Batch batch = batch(run.input);
    Report first = (Report) batch.at("K").get(0).sources().iterator().next().tuple();
    Provenance<Report> provenance = new Provenance<>(run, "TRUE");

    assertThat(provenance.check(batch, o -> true)).contains("F1", "F2", "F3", "F4", "K");
    assertThat(provenance.checkWithout("vid = " + first.vid, r -> r.tuple().vid == first.vid))
        .containsExactly("changes", "derivable");
    assertThat(
            provenance.checkWithout(
                "pos.seg = " + first.pos.seg, r -> r.tuple().pos.seg == first.pos.seg))
        .containsExactly("derivable", "vanishes");
  }

  @Test
  void explainsTheLogAndFindsItsAccident() {
    Path file = Run.realData("linear-road/20000tuples.log.gz");
    Run<Report> run = Run.ofFile(folder, new LinearRoad(), new RecordedReports(file));
    Batch batch = batch(run.input);

    assertThat(run.input).hasSize(20_000);
    assertThat(batch.at("K"))
        .extracting(Batch.Row::rowtime)
        .containsExactlyInAnyOrder(269_999L, 299_999L, 329_999L, 359_999L);
    assertThat(batch.at("K"))
        .extracting(Batch.Row::tuple)
        .containsOnly(
            Map.of("pos", new Place(0, 1, 0, 8, 45545), "vids", List.of(3, 4), "count", 2));
    // The log ends before P1's range starts, so that is stretched.
    assertThat(run.check(batch, "P1 --tuples 1", LinearRoadTest::onFarRamp))
        .contains("F2")
        .doesNotContain("K");
    assertThat(run.check(batch, "P2", o -> o.inMinutes(0, 100) && allEven(o)))
        .contains("F3")
        .doesNotContain("K");
    assertThat(run.check(batch, "T", o -> true)).contains("F1", "F2", "F3", "K");
  }

  private static boolean onFarRamp(Outcome o) {
    return o.may("lane", lane -> lane == 0 || lane == 4)
        && o.may("seg", seg -> seg > 30)
        && o.may("count", count -> count > 1);
  }

  private static boolean allEven(Outcome o) {
    return o.may("oddVids", odd -> odd == 0);
  }

  private record Window<K>(K key, long stamp) {}

  private static Batch batch(List<Stamped<Report>> input) {
    Batch batch = new Batch();
    Map<Window<Integer>, List<Stamped<Report>>> stops = new HashMap<>();
    for (Stamped<Report> stamped : input) {
      Report r = stamped.tuple();
      List<Long> windows = Batch.windowsOf(stamped.time(), 120_000, 30_000);
      if (r.type != 0 || r.speed != 0) {
        batch
            .add(
                r.type != 0 ? "F1" : "F2", stamped.time(), r, windows, Map.of("oddVids", r.vid % 2))
            .from(List.of(stamped));
      } else {
        windows.forEach(
            w ->
                stops.computeIfAbsent(new Window<>(r.vid, w), k -> new ArrayList<>()).add(stamped));
      }
    }

    Map<Window<Place>, List<Integer>> standing = new HashMap<>();
    stops.forEach(
        (window, reports) -> {
          List<Place> places = reports.stream().map(report -> report.tuple().pos).toList();
          Place last = places.get(places.size() - 1);
          boolean same = Set.copyOf(places).size() == 1;
          if (same && places.size() == 4) {
            standing
                .computeIfAbsent(new Window<>(last, window.stamp), k -> new ArrayList<>())
                .add(window.key);
          } else {
            batch
                .add(
                    "F3",
                    window.stamp,
                    Map.of(
                        "vid",
                        window.key,
                        "nReports",
                        places.size(),
                        "lastPos",
                        last,
                        "samePos",
                        same),
                    List.of(window.stamp),
                    Map.of("lane", last.lane, "seg", last.seg, "oddVids", window.key % 2))
                .from(reports);
          }
        });

    standing.forEach(
        (window, vids) -> {
          long odd = vids.stream().filter(vid -> vid % 2 != 0).count();
          batch
              .add(
                  vids.size() > 1 ? "K" : "F4",
                  window.stamp,
                  Map.of(
                      "pos",
                      window.key,
                      "vids",
                      vids.stream().sorted().toList(),
                      "count",
                      vids.size()),
                  List.of(window.stamp),
                  Map.of(
                      "lane",
                      window.key.lane,
                      "seg",
                      window.key.seg,
                      "count",
                      vids.size(),
                      "oddVids",
                      odd))
              .from(
                  vids.stream()
                      .flatMap(vid -> stops.get(new Window<>(vid, window.stamp)).stream())
                      .toList());
        });
    return batch;
  }
}
