package dev.erebus.examples.cases;

import java.io.Serializable;
import java.time.Instant;

/** The tuple of most cases. A payment has the same form, and its order's id. */
public final class Order implements Serializable {
  /** Every case starts at this time. */
  public static final long NOON = Instant.parse("2024-05-06T12:00:00Z").toEpochMilli();

  private static final long serialVersionUID = 1L;

  public int id;
  public String customer;
  public int amount;
  public long time;

  public Order() {}

  Order(int id, String customer, int amount, long secondsAfterNoon) {
    this.id = id;
    this.customer = customer;
    this.amount = amount;
    this.time = NOON + 1000 * secondsAfterNoon;
  }

  /** Adds amounts, and keeps the rest of this order. */
  Order plus(Order other) {
    return new Order(id, customer, amount + other.amount, (time - NOON) / 1000);
  }

  @Override
  public String toString() {
    return "order " + id + " of " + customer + " for " + amount;
  }
}
