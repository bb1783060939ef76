package dev.erebus.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistogramTest {
  @ParameterizedTest
  @ValueSource(longs = {100, 5_000, 86_400_000, Long.MAX_VALUE / 2})
  void everyBucketCountsItsOwnTimestampsHoweverWideItHasGrown(long spread) {
    long[] timestamps = new Random(spread).longs(5_000, -spread, spread).toArray();
    Histogram histogram = new Histogram();
    Arrays.stream(timestamps).forEach(histogram::add);
    histogram.add(Long.MIN_VALUE);

    Map<String, Object> described = histogram.describe();
    long width = (Long) described.get("width");
    Map<Long, Long> expected =
        Arrays.stream(timestamps)
            .boxed()
            .collect(
                Collectors.groupingBy(time -> Math.floorDiv(time, width), Collectors.counting()));
    assertThat(expected).hasSizeBetween(20, 256);
    assertThat(Set.copyOf((List<?>) described.get("buckets")))
        .isEqualTo(
            expected.entrySet().stream()
                .map(bucket -> List.of(bucket.getKey(), bucket.getValue()))
                .collect(Collectors.toSet()));
    assertThat(described)
        .containsEntry("untimed", 1L)
        .containsEntry(
            "span",
            Map.of(
                "first",
                Arrays.stream(timestamps).min().orElseThrow(),
                "last",
                Arrays.stream(timestamps).max().orElseThrow()));
  }
}
