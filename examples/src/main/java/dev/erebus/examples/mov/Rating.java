package dev.erebus.examples.mov;

/** A user's rating of a movie. */
public final class Rating {
  public int userId;
  public int movieId;
  public double rating;

  /** The year that ends the movie's title, or null if there is none. */
  public Integer year;

  public Rating() {}

  public Rating(int userId, int movieId, double rating, Integer year) {
    this.userId = userId;
    this.movieId = movieId;
    this.rating = rating;
    this.year = year;
  }
}
