package dev.erebus.tests.harness;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The tuple of most test jobs. */
public final class Event {
  public int id;
  public String key;
  public int amount;

  public Event() {}

  public Event(int id, String key, int amount) {
    this.id = id;
    this.key = key;
    this.amount = amount;
  }

  /** The filter F, which keeps positive amounts. */
  public static SingleOutputStreamOperator<Event> keepPositive(DataStream<Event> events) {
    return events.filter(event -> event.amount > 0).name("F");
  }

  /** Adds amounts, and keeps the rest of this event. */
  public Event plus(Event other) {
    return new Event(id, key, amount + other.amount);
  }

  @Override
  public String toString() {
    return id + "," + key + "," + amount;
  }
}
