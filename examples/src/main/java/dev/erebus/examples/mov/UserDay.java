package dev.erebus.examples.mov;

/** A summary of one user's ratings on one UTC day. */
public final class UserDay {
  public int userId;
  public int nRatings;
  public double averageRating;

  public UserDay() {}

  public UserDay(int userId, int nRatings, double averageRating) {
    this.userId = userId;
    this.nRatings = nRatings;
    this.averageRating = averageRating;
  }
}
