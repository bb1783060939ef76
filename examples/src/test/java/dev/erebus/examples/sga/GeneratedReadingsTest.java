package dev.erebus.examples.sga;

import static java.util.stream.Collectors.averagingDouble;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.Feeds;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GeneratedReadingsTest {
  private static final long TEN_PM = Instant.parse("2013-08-31T22:00:00Z").toEpochMilli();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, -7, Long.MAX_VALUE})
  void plantsTheBrokenPlugForAnySeed(long seed) {
    List<Reading> loads =
        generate(seed, 210, 1).stream().filter(r -> r.isLoad && r.timestamp >= TEN_PM).toList();
    List<Reading> broken = loads.stream().filter(r -> r.house == 14 && r.plug == 7).toList();
    Map<Long, Double> householdMeans =
        loads.stream()
            .filter(r -> r.household == 5)
            .collect(groupingBy(r -> r.timestamp / 60_000, averagingDouble(r -> r.usage)));

    assertThat(broken)
        .allMatch(r -> r.household == 5 && r.usage >= 0 && r.usage <= 29)
        .anyMatch(r -> r.usage > 25);
    assertThat(broken)
        .filteredOn(r -> r.timestamp % 60_000 == 0)
        .hasSize(150)
        .allMatch(r -> r.usage <= 0.4);
    assertThat(householdMeans.values()).hasSize(150).allMatch(mean -> mean > 34);
  }

  @Test
  void runsInTimeOrderFromNinePmWithLoadAndWork() {
    List<Reading> readings = generate(1, 2, 20);

    assertThat(readings.stream().map(r -> Instant.ofEpochMilli(r.timestamp)).toList())
        .isSorted()
        .startsWith(Instant.parse("2013-08-31T21:00:00Z"))
        .endsWith(Instant.parse("2013-08-31T21:01:45Z"));
    assertThat(readings.stream().map(r -> r.house).distinct()).hasSize(20);
    assertThat(readings).filteredOn(r -> !r.isLoad).hasSize(readings.size() / 5);
  }

  @Test
  void dependsOnTheSeedAlone() {
    assertThat(usages(3)).isEqualTo(usages(3)).isNotEqualTo(usages(4));
  }

  @Test
  void leavesSomeHouseholdsWithEveryPlugOff() {
    Map<List<Integer>, List<Reading>> households =
        generate(1, 1, 20).stream()
            .filter(r -> r.isLoad)
            .collect(groupingBy(r -> List.of(r.house, r.household)));

    assertThat(households.values())
        .anyMatch(loads -> loads.stream().allMatch(r -> r.usage <= 0.5))
        .anyMatch(loads -> loads.stream().allMatch(r -> r.usage > 0.5));
  }

  private static List<Double> usages(long seed) {
    return generate(seed, 2, 2).stream().map(r -> r.usage).toList();
  }

  private static List<Reading> generate(long seed, int minutes, int houses) {
    return Feeds.readAll(new GeneratedReadings(seed, minutes, houses));
  }
}
