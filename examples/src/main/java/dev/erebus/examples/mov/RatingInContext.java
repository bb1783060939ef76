package dev.erebus.examples.mov;

/** A rating beside the summary of its user's day. */
public final class RatingInContext {
  public int userId;
  public int movieId;
  public double rating;
  public Integer year;
  public double averageRating;
  public int nRatings;

  public RatingInContext() {}

  public RatingInContext(
      int userId, int movieId, double rating, Integer year, double averageRating, int nRatings) {
    this.userId = userId;
    this.movieId = movieId;
    this.rating = rating;
    this.year = year;
    this.averageRating = averageRating;
    this.nRatings = nRatings;
  }

  /** One line of JSON, as the sink writes it. */
  @Override
  public String toString() {
    return ("{\"userId\":" + userId)
        + (",\"movieId\":" + movieId)
        + (",\"rating\":" + rating)
        + (",\"year\":" + year)
        + (",\"averageRating\":" + averageRating)
        + (",\"nRatings\":" + nRatings)
        + "}";
  }
}
