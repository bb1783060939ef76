package dev.erebus.examples.mov;

import dev.erebus.examples.common.BadInputException;
import dev.erebus.examples.source.Cursor;
import dev.erebus.examples.source.Feed;
import dev.erebus.examples.table.Table;
import dev.erebus.examples.table.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** The ratings of a MovieLens folder. They are published by user, so they are sorted in memory. */
public final class MovieLensRatings implements Feed<Rating> {
  private static final String EXPECTED_FOLDER =
      "expected a MovieLens folder with ratings.csv and movies.csv, each plain or .gz";

  private static final long serialVersionUID = 1L;

  private static final String USER_ID = "userId";
  private static final String MOVIE_ID = "movieId";
  private static final String RATING = "rating";
  private static final String TIMESTAMP = "timestamp";
  private static final String TITLE = "title";

  private static final Pattern YEAR_AT_END = Pattern.compile("\\((\\d{4})\\)\\h*$");

  private final String folder;

  public MovieLensRatings(Path folder) {
    this.folder = folder.toAbsolutePath().toString();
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
    List<TimedRating> ratings = readRatings(readYears());
    ratings.sort(Comparator.comparingLong(timed -> timed.timestamp));
    return new Replay(ratings.iterator());
  }

  /** Maps every listed movie to its year, or to null if its title has none. */
  private Map<Integer, Integer> readYears() {
    Map<Integer, Integer> years = new HashMap<>();
    try (Table table = openTable("movies.csv", MOVIE_ID, TITLE)) {
      while (table.nextRow()) {
        int movieId = table.integer(MOVIE_ID);
        Matcher match = YEAR_AT_END.matcher(table.text(TITLE));
        Integer year = match.find() ? Integer.valueOf(match.group(1)) : null;
        if (years.containsKey(movieId) && !Objects.equals(years.get(movieId), year)) {
          throw table.badCell(MOVIE_ID, "each movie once, but it is above with another year");
        }
        years.put(movieId, year);
      }
    }
    return years;
  }

  private List<TimedRating> readRatings(Map<Integer, Integer> years) {
    List<TimedRating> ratings = new ArrayList<>();
    try (Table table = openTable("ratings.csv", USER_ID, MOVIE_ID, RATING, TIMESTAMP)) {
      while (table.nextRow()) {
        int userId = table.integer(USER_ID);
        int movieId = table.integer(MOVIE_ID);
        if (!years.containsKey(movieId)) {
          throw table.badCell(MOVIE_ID, "a movie that movies.csv lists");
        }
        Rating rating = new Rating(userId, movieId, table.decimal(RATING), years.get(movieId));
        ratings.add(new TimedRating(table.epochSecondsAsMillis(TIMESTAMP), rating));
      }
    }
    return ratings;
  }

  private Table openTable(String name, String... columns) {
    Path location = Path.of(folder);
    if (!Files.isDirectory(location)) {
      String fault = Files.exists(location) ? " is not a folder; " : " does not exist; ";
      throw new BadInputException(folder + fault + EXPECTED_FOLDER);
    }
    Path file =
        TextFiles.named(location, Pattern.quote(name)).stream()
            .findFirst()
            .orElseThrow(
                () -> new BadInputException(folder + " has no " + name + "; " + EXPECTED_FOLDER));
    return Table.withHeader(file, columns);
  }

  private static final class TimedRating {
    final long timestamp;
    final Rating rating;

    TimedRating(long timestamp, Rating rating) {
      this.timestamp = timestamp;
      this.rating = rating;
    }
  }

  private static final class Replay implements Cursor<Rating> {
    private final Iterator<TimedRating> ratings;
    private long timestamp;

    Replay(Iterator<TimedRating> ratings) {
      this.ratings = ratings;
    }

    @Override
    public Rating next() {
      if (!ratings.hasNext()) {
        return null;
      }
      TimedRating next = ratings.next();
      timestamp = next.timestamp;
      return next.rating;
    }

    @Override
    public long timestamp() {
      return timestamp;
    }
  }
}
