package dev.erebus.tests.queries;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.erebus.examples.mov.GeneratedRatings;
import dev.erebus.examples.mov.Movies;
import dev.erebus.examples.mov.Rating;
import dev.erebus.examples.mov.RatingInContext;
import dev.erebus.examples.mov.UserDay;
import dev.erebus.tests.queries.Run.Stamped;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RatingsTest {
  private static final long DAY = 86_400_000;
  private static final long START = Instant.parse("1996-01-01T12:00:00Z").toEpochMilli();

  @TempDir Path folder;

  @Test
  void tracesEachTupleToItsRatings() {
    Run<Rating> run =
        Run.withProvenance(
            folder, new Movies(), new GeneratedRatings(1), START, START + 2 * DAY / 3);
    Provenance<Rating> provenance = new Provenance<>(run, "TRUE");

    assertThat(provenance.check(batch(run.input), o -> true))
        .contains("F1", "J1.left", "F2", "F3", "K");
    assertThat(provenance.checkWithout("movieId % 9 = 0", r -> r.tuple().movieId % 9 == 0))
        .containsExactly("changes", "derivable", "vanishes");
  }

  private static Batch batch(List<Stamped<Rating>> input) {
    Batch batch = new Batch();
    input.stream()
        .collect(groupingBy(rating -> List.of(rating.tuple().userId, rating.time() / DAY)))
        .values()
        .forEach(day -> addDay(batch, day));
    return batch;
  }

  private static void addDay(Batch batch, List<Stamped<Rating>> day) {
    List<Long> stamp = Batch.windowsOf(day.get(0).time(), DAY, DAY);
    double mean = day.stream().mapToDouble(r -> r.tuple().rating).sum() / day.size();
    boolean isActive = day.size() >= 3 && day.size() <= 100;
    if (!isActive) {
      UserDay summary = new UserDay(day.get(0).tuple().userId, day.size(), mean);
      batch.add("F1", stamp.get(0), summary, stamp, Map.of()).from(day);
    }
    for (Stamped<Rating> stamped : day) {
      Rating r = stamped.tuple();
      if (isActive) {
        boolean isOfItsTime = r.year != null && r.year >= 1940 && r.year <= 2005;
        String at = !isOfItsTime ? "F2" : r.rating > mean ? "K" : "F3";
        Object joined =
            new RatingInContext(r.userId, r.movieId, r.rating, r.year, mean, day.size());
        batch.add(at, stamp.get(0), joined, stamp, Map.of()).from(day);
      } else {
        batch.add("J1.left", stamped.time(), r, stamp, Map.of()).from(List.of(stamped));
      }
    }
  }
}
