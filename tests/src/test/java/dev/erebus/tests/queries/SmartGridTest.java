package dev.erebus.tests.queries;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.sga.DebsReadings;
import dev.erebus.examples.sga.GeneratedReadings;
import dev.erebus.examples.sga.Reading;
import dev.erebus.examples.sga.SmartGrid;
import dev.erebus.tests.queries.Batch.Outcome;
import dev.erebus.tests.queries.Run.Stamped;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SmartGridTest {
  private static final long MINUTE = 60_000;
  private static final long TEN_PM = Instant.parse("2013-08-31T22:00:00Z").toEpochMilli();

  @TempDir Path folder;

  @Test
  void explainsGeneratedReadings() {
    Run<Reading> run =
        Run.ofStretch(
            folder, new SmartGrid(), new GeneratedReadings(1, 210, 4), after(-2), after(12));
    Batch batch = batch(run.input);

    assertThat(run.check(batch, "P1", SmartGridTest::p1))
        .contains("F1", "F2", "F3", "F4", "J1.left", "K");
    assertThat(run.check(batch, "P2", SmartGridTest::p2)).contains("F1", "F2", "F3", "F4", "K");
    assertThat(run.check(batch, "T", o -> true)).contains("F1", "F2", "F3", "F4", "J1.left", "K");
  }

  @Test
  void tracesEachTupleToItsReadings() {
    Run<Reading> run =
        Run.withProvenance(
            folder, new SmartGrid(), new GeneratedReadings(1, 210, 2), after(0), after(3));
    Provenance<Reading> provenance = new Provenance<>(run, "TRUE");

    assertThat(provenance.check(batch(run.input), o -> true)).contains("F1", "F2", "F3", "F4", "K");
    assertThat(
            provenance.checkWithout(
                "house = 13 AND plug = 1 AND household < 2",
                r -> r.tuple().house == 13 && r.tuple().plug == 1 && r.tuple().household < 2))
        .containsExactly("changes", "derivable", "vanishes");
  }

  @Test
  void explainsTheDebsSample() {
    Path file = Run.realData("debs2014/smartgrid-data.txt.gz");
    Run<Reading> run = Run.ofFile(folder, new SmartGrid(), new DebsReadings(file));
    Batch batch = batch(run.input);

    assertThat(run.check(batch, "P1", SmartGridTest::p1)).contains("F3", "K");
    assertThat(run.check(batch, "P2", SmartGridTest::p2)).as("it ends before 22:05").isEmpty();
    assertThat(run.check(batch, "T", o -> true)).contains("F3", "K");
  }

  private static boolean p1(Outcome o) {
    return o.within(after(0), after(140) + 1)
        && o.may("diff", d -> d > 4)
        && o.may("plugUsage", u -> u < 30);
  }

  private static boolean p2(Outcome o) {
    boolean evenHousehold =
        o.within(after(10), after(280) + 1) && o.may("household", h -> h % 2 == 0);
    boolean lowPlug = o.within(after(5), after(100) + 1) && o.may("plug", p -> p > 0 && p < 8);
    return o.may("diff", d -> d > 1) && (evenHousehold || lowPlug);
  }

  private static long after(int minutes) {
    return TEN_PM + minutes * MINUTE;
  }

  private record HouseholdMinute(int house, int household, long stamp) {}

  private static Batch batch(List<Stamped<Reading>> input) {
    Batch batch = new Batch();
    Map<HouseholdMinute, List<Stamped<Reading>>> loads = new HashMap<>();
    for (Stamped<Reading> stamped : input) {
      Reading r = stamped.tuple();
      List<Long> minute = Batch.windowsOf(r.timestamp, MINUTE, MINUTE);
      if (!r.isLoad) {
        // It could have entered its household's mean, which goes with any plug.
        batch
            .add("F1", r.timestamp, r, minute, Map.of("household", r.household))
            .from(List.of(stamped));
        continue;
      }
      if (r.timestamp % MINUTE != 0) {
        batch
            .add("F2", r.timestamp, r, minute, Map.of("household", r.household, "plug", r.plug))
            .from(List.of(stamped));
      }
      loads
          .computeIfAbsent(
              new HouseholdMinute(r.house, r.household, minute.get(0)), key -> new ArrayList<>())
          .add(stamped);
    }
    loads.forEach((key, readings) -> compare(batch, key, readings));
    return batch;
  }

  private static void compare(Batch batch, HouseholdMinute key, List<Stamped<Reading>> readings) {
    List<Long> stamp = List.of(key.stamp);
    double mean = mean(readings);
    boolean joined = false;
    for (List<Stamped<Reading>> ofPlug :
        readings.stream()
            .filter(r -> r.time() % MINUTE == 0)
            .collect(groupingBy(r -> r.tuple().plug))
            .values()) {
      double usage = mean(ofPlug);
      Map<String, Object> tuple =
          new HashMap<>(
              Map.of(
                  "house",
                  key.house,
                  "household",
                  key.household,
                  "plug",
                  ofPlug.get(0).tuple().plug));
      Map<String, Object> known = new HashMap<>(tuple);
      known.put("plugUsage", Math.round(usage));
      if (usage > 0.5) {
        joined = true;
        double diff = Math.abs(mean - usage);
        known.putAll(Map.of("householdUsage", mean, "diff", diff));
        batch.add(diff > 5 ? "K" : "F4", key.stamp, known, stamp, known).from(readings);
      } else {
        tuple.put("usage", usage);
        batch.add("F3", key.stamp, tuple, stamp, known).from(ofPlug);
      }
    }
    if (!joined) {
      Map<String, ?> tuple = Map.of("house", key.house, "household", key.household, "usage", mean);
      batch.add("J1.left", key.stamp, tuple, stamp, tuple).from(readings);
    }
  }

  /** Adds from left to right, as the job does; a stream's sum would differ in the last digit. */
  private static double mean(List<Stamped<Reading>> readings) {
    return readings.stream().mapToDouble(r -> r.tuple().usage).reduce(0, Double::sum)
        / readings.size();
  }
}
