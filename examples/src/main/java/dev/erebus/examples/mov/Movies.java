package dev.erebus.examples.mov;

import dev.erebus.examples.common.Example;
import dev.erebus.examples.common.TimeRanges;
import dev.erebus.examples.source.Feed;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** MOV: the ratings of movies from 1940 to 2005 that beat an active user's mean for the day. */
@Command(
    name = "mov",
    description = "finds the movies that users rated above their mean for the day")
public final class Movies extends Example<Rating> {
  private static final long DEFAULT_TUPLES = 1_000_000;

  @Option(
      names = "--input",
      paramLabel = "FOLDER",
      description = "a MovieLens folder (default: generate ratings)")
  private Path input;

  public Movies() {
    super("MOV");
  }

  public static void main(String[] args) throws Exception {
    new Movies().runAsMain(args);
  }

  @Override
  public DataStream<RatingInContext> query(DataStream<Rating> ratings) {
    DataStream<UserDay> activeDays =
        ratings
            .keyBy(r -> r.userId)
            .window(TumblingEventTimeWindows.of(Duration.ofDays(1)))
            .aggregate(new SummariseDay())
            .name("AG1")
            .filter(day -> day.nRatings >= 3 && day.nRatings <= 100)
            .name("F1");

    DataStream<RatingInContext> joined =
        ratings
            .join(activeDays)
            .where(r -> r.userId)
            .equalTo(day -> day.userId)
            .window(TumblingEventTimeWindows.of(Duration.ofDays(1)))
            .apply(Movies::inContext);
    // Flink 1.20 declares a join's result as a plain DataStream, which cannot be named.
    ((SingleOutputStreamOperator<RatingInContext>) joined).name("J1");

    return joined
        .filter(r -> r.year != null && r.year >= 1940 && r.year <= 2005)
        .name("F2")
        .filter(r -> r.rating > r.averageRating)
        .name("F3");
  }

  private static RatingInContext inContext(Rating r, UserDay day) {
    return new RatingInContext(
        r.userId, r.movieId, r.rating, r.year, day.averageRating, day.nRatings);
  }

  @Override
  protected String p1(TimeRanges ranges) {
    return ranges.of("rowtime >= '1996-01-09' AND rowtime < '2002-01-07'")
        + " AND year > 1900 AND year < 1990 AND rating > 1.5";
  }

  @Override
  protected String p2(TimeRanges ranges) {
    return ranges.of("rowtime >= '1995-01-09' AND rowtime < '2012-01-05'")
        + " AND nRatings * rating > 33 AND nRatings > 12 AND movieId < 5000";
  }

  @Override
  protected Feed<Rating> feed() {
    if (readsFile()) {
      return new MovieLensRatings(input);
    }
    return new GeneratedRatings(seed).first(tuples(DEFAULT_TUPLES));
  }
}
