package dev.erebus.examples.mov;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.erebus.examples.Feeds;
import dev.erebus.examples.common.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MovieLensRatingsTest {
  private static final String MOVIES =
      """
      movieId,title,genres
      1,"Long Way, The (""1901"") (1984) ",Drama|War
      2,Untitled (2001) Sequel,(no genres listed)
      """;
  private static final String RATINGS =
      """
      userId,movieId,rating,timestamp
      7,1,4.5,200
      8,2,3.0,100
      """;

  @TempDir Path folder;

  @Test
  void sortsByTimeAndTakesTheYearFromTheEndOfTheTitle() throws IOException {
    assertReadsAsClean(MOVIES, RATINGS);
  }

  @Test
  void readsASpreadsheetsExport() throws IOException {
    assertReadsAsClean(
        "\uFEFFTitle,MovieID\r\n\"Long Way, The (1984)\",1\r\n\r\nUntitled,2",
        "timestamp,rating,movieId,userId,note\r\n200,4.5,1,7,\r\n100,3,2,8,seen\r\n");
  }

  @Test
  void refusesARatingOfAnUnlistedMovie() {
    assertThatThrownBy(() -> read(MOVIES, RATINGS + "9,3,1.0,300\n"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("ratings.csv line 4: movieId is '3'");
  }

  @Test
  void refusesAMovieWithTwoYears() {
    assertThatThrownBy(() -> read(MOVIES + "1,Other (1999),War\n", RATINGS))
        .hasMessageContaining("movies.csv line 4: movieId is '1'");
  }

  @Test
  void namesTheColumnsThatAHeaderMustHave() {
    assertThatThrownBy(() -> read(MOVIES, "userId,movieId,rating\n7,1,4.5\n"))
        .hasMessageContainingAll("ratings.csv line 1", "[userId, movieId, rating, timestamp]");
  }

  @Test
  void refusesOtherSeparatorsAndAHeaderAlone() {
    assertThatThrownBy(() -> read(MOVIES, RATINGS.replace(',', ';')))
        .hasMessageContainingAll("ratings.csv line 1 is 'userId;movieId", "separated by commas");
    assertThatThrownBy(() -> read("movieId,title\n", RATINGS)).hasMessageContaining("has no rows");
  }

  @Test
  void namesAMissingFile() {
    assertThatThrownBy(() -> new MovieLensRatings(folder).open())
        .hasMessageContaining("has no movies.csv");
  }

  private void assertReadsAsClean(String movies, String ratings) throws IOException {
    assertThat(read(movies, ratings))
        .usingRecursiveFieldByFieldElementComparator()
        .containsExactly(new Rating(8, 2, 3.0, null), new Rating(7, 1, 4.5, 1984));
  }

  private List<Rating> read(String movies, String ratings) throws IOException {
    Files.writeString(folder.resolve("movies.csv"), movies);
    Files.writeString(folder.resolve("ratings.csv"), ratings);
    return Feeds.readAll(new MovieLensRatings(folder));
  }
}
