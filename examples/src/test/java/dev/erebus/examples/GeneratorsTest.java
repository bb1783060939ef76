package dev.erebus.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.erebus.examples.car.GeneratedSweeps;
import dev.erebus.examples.lr.GeneratedReports;
import dev.erebus.examples.lr.Report;
import dev.erebus.examples.mov.GeneratedRatings;
import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Generator;
import dev.erebus.examples.syn.GeneratedItems;
import dev.erebus.examples.syn.Item;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class GeneratorsTest {
  static Stream<LongFunction<Generator<?>>> generators() {
    return Stream.of(
        GeneratedReports::new,
        GeneratedRatings::new,
        GeneratedSweeps::new,
        seed -> new GeneratedItems(seed, 75));
  }

  @ParameterizedTest
  @MethodSource("generators")
  void dependsOnItsSeedAndNotOnItsLength(LongFunction<Generator<?>> seeded) {
    List<?> few = Feeds.readAll(seeded.apply(1).first(5));

    assertThat(few)
        .usingRecursiveComparison()
        .isEqualTo(Feeds.readAll(seeded.apply(1).first(50)).subList(0, 5));
    assertThat(few)
        .usingRecursiveComparison()
        .isNotEqualTo(Feeds.readAll(seeded.apply(2).first(5)));
  }

  @ParameterizedTest
  @MethodSource("generators")
  void givesTheChosenNumberInTimeOrder(LongFunction<Generator<?>> seeded) {
    Cursor<?> cursor = seeded.apply(1).first(10_000).open();
    List<Long> times =
        Stream.generate(cursor::next)
            .takeWhile(tuple -> tuple != null)
            .map(tuple -> cursor.timestamp())
            .toList();

    assertThat(times).hasSize(10_000).isSorted();
  }

  @Test
  void oneVehicleInAThousandStands() {
    Cursor<Report> reports = new GeneratedReports(1).open();

    assertThat(Stream.generate(reports::next).limit(1_000_000).filter(r -> r.speed == 0).count())
        .isBetween(900L, 1300L);
  }

  @Test
  void itemsArePrunedAndTaggedIndependently() {
    List<Item> pruned =
        Feeds.readAll(new GeneratedItems(1, 25).first(100_000)).stream()
            .filter(i -> !i.keep)
            .toList();

    assertThat(pruned.size()).isCloseTo(25_000, within(500));
    assertThat(pruned.stream().filter(item -> item.tag < 50).count())
        .isCloseTo(12_500, within(400L));
  }
}
