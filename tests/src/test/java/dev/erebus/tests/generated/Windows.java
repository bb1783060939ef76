package dev.erebus.tests.generated;

import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;

/** How time is cut into windows. With a slide of 0 they are sessions, whose gap is the size. */
record Windows(int size, int slide, int offset) {
  /** From the start to just before the end. */
  record Span(long start, long end) {
    long last() {
      return end - 1;
    }
  }

  static Windows tumbling(Dice dice) {
    int size = dice.oneOf(20, 25, 40);
    return new Windows(size, size, dice.oneOf(0, 0, 7));
  }

  static Windows sliding(Dice dice) {
    return new Windows(dice.oneOf(30, 40), dice.oneOf(15, 20), dice.oneOf(0, 0, 7));
  }

  static Windows sessions(Dice dice) {
    return new Windows(dice.between(8, 20), 0, 0);
  }

  boolean areSessions() {
    return slide == 0;
  }

  boolean areSliding() {
    return !areSessions() && slide != size;
  }

  String kind() {
    return areSessions() ? "session" : areSliding() ? "sliding" : "tumbling";
  }

  WindowAssigner<Object, TimeWindow> assigner() {
    Duration length = Duration.ofMillis(size);
    if (areSessions()) {
      return EventTimeSessionWindows.withGap(length);
    }
    return areSliding()
        ? SlidingEventTimeWindows.of(length, Duration.ofMillis(slide), Duration.ofMillis(offset))
        : TumblingEventTimeWindows.of(length, Duration.ofMillis(offset));
  }

  /** The windows of a timestamp before any merging, the latest first. */
  List<Span> of(long timestamp) {
    if (areSessions()) {
      return List.of(new Span(timestamp, timestamp + size));
    }
    long latest = timestamp - Math.floorMod(timestamp - offset, slide);
    return LongStream.iterate(latest, start -> start + size > timestamp, start -> start - slide)
        .mapToObj(start -> new Span(start, start + size))
        .toList();
  }
}
