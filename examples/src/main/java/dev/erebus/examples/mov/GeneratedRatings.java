package dev.erebus.examples.mov;

import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Generator;
import dev.erebus.examples.source.SplitMix;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Endless ratings, one each 40 s, by users who take turns to rate a run of movies. */
public final class GeneratedRatings implements Generator<Rating> {
  private static final long serialVersionUID = 1L;

  private static final long START = Instant.parse("1996-01-01T00:00:00Z").toEpochMilli();
  private static final long PERIOD = 40_000;
  private static final int USERS = 100_000;
  private static final int MOVIES = 10_000;

  private final long seed;

  public GeneratedRatings(long seed) {
    this.seed = SplitMix.mix(seed);
  }

  @Override
  public TypeInformation<Rating> type() {
    return TypeInformation.of(Rating.class);
  }

  @Override
  public Duration watermarkStep() {
    return Duration.ofDays(1);
  }

  @Override
  public Cursor<Rating> open() {
    return new Turns();
  }

  private final class Turns implements Cursor<Rating> {
    private final Integer[] years = new Integer[MOVIES];
    private long time = START - PERIOD;
    private int user;
    private int leftInTurn;

    /** Recent years are the likeliest, and one movie in a thousand has none. */
    Turns() {
      for (int movie = 0; movie < MOVIES; movie++) {
        long hash = SplitMix.mix(seed - movie);
        int age = SplitMix.below(1 + SplitMix.below(115, hash, 0), hash, 1);
        years[movie] = SplitMix.below(1000, hash, 2) == 0 ? null : Integer.valueOf(2018 - age);
      }
    }

    @Override
    public Rating next() {
      time += PERIOD;
      long hash = SplitMix.mix(seed + time);
      if (leftInTurn == 0) {
        user = user % USERS + 1;
        leftInTurn = turnLength(hash);
      }
      leftInTurn--;
      int movie = SplitMix.below(MOVIES, hash, 0);
      return new Rating(user, movie + 1, (1 + SplitMix.below(10, hash, 1)) / 2.0, years[movie]);
    }

    /** As in MovieLens, most users rate one or two movies in a day, and a few over a hundred. */
    private int turnLength(long hash) {
      int kind = SplitMix.below(100, hash, 2);
      if (kind < 57) {
        return 1 + SplitMix.below(2, hash, 3);
      }
      return kind < 97 ? 3 + SplitMix.below(45, hash, 3) : 101 + SplitMix.below(100, hash, 3);
    }

    @Override
    public long timestamp() {
      return time;
    }
  }
}
