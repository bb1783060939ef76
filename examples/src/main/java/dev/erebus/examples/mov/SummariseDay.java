package dev.erebus.examples.mov;

import org.apache.flink.api.common.functions.AggregateFunction;

/** Counts and averages one user's ratings. */
public final class SummariseDay implements AggregateFunction<Rating, SummariseDay.Sum, UserDay> {
  private static final long serialVersionUID = 1L;

  /** The accumulator. It carries the key, so that no window function is needed to add it. */
  public static final class Sum {
    public int userId;
    public double stars;
    public int ratings;
  }

  @Override
  public Sum createAccumulator() {
    return new Sum();
  }

  @Override
  public Sum add(Rating rating, Sum sum) {
    sum.userId = rating.userId;
    sum.stars += rating.rating;
    sum.ratings++;
    return sum;
  }

  @Override
  public Sum merge(Sum one, Sum other) {
    if (one.ratings == 0) {
      return other;
    }
    one.stars += other.stars;
    one.ratings += other.ratings;
    return one;
  }

  @Override
  public UserDay getResult(Sum sum) {
    return new UserDay(sum.userId, sum.ratings, sum.stars / sum.ratings);
  }
}
