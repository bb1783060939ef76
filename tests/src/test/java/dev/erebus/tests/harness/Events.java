package dev.erebus.tests.harness;

import org.apache.flink.api.common.typeinfo.TypeInformation;

/** A script of events whose ids are their timestamps, so that an answer is easy to read. */
public final class Events extends Script<Event> {
  public Events() {
    super(TypeInformation.of(Event.class));
  }

  /** Events that {@link Event#keepPositive} keeps. */
  public Events kept(int... times) {
    return add("a", 1, times);
  }

  /** Events that {@link Event#keepPositive} drops. */
  public Events dropped(int... times) {
    return add("a", 0, times);
  }

  public Events add(String key, int amount, int... times) {
    for (int time : times) {
      emit(new Event(time, key, amount), time);
    }
    return this;
  }

  @Override
  public Events watermark(long timestamp) {
    super.watermark(timestamp);
    return this;
  }
}
