package dev.erebus.internal.flink;

import java.io.Serializable;
import java.util.Map;
import org.apache.flink.streaming.api.windowing.assigners.WindowStagger;
import org.jspecify.annotations.Nullable;

/** Tumbling or sliding windows, in milliseconds. */
public final class WindowFacts implements Serializable {
  private static final long serialVersionUID = 1L;

  public final long size;
  public final long slide;
  public final long offset;
  public final long lateness;

  private WindowFacts(Object size, Object slide, Object offset, long lateness) {
    this.size = (Long) size;
    this.slide = (Long) slide;
    this.offset = (Long) offset;
    this.lateness = lateness;
  }

  /**
   * The facts of tumbling or sliding windows. Null for any other kind of window, and for staggered
   * ones, whose bounds are random.
   */
  static @Nullable WindowFacts of(Object assigner, long lateness) {
    if (Reflection.isFlinks(assigner, "SlidingEventTimeWindows", "SlidingProcessingTimeWindows")) {
      Object size = Reflection.get(assigner, "size");
      return new WindowFacts(
          size, Reflection.get(assigner, "slide"), Reflection.get(assigner, "offset"), lateness);
    }
    if (Reflection.isFlinks(assigner, "TumblingEventTimeWindows", "TumblingProcessingTimeWindows")
        && Reflection.get(assigner, "windowStagger") == WindowStagger.ALIGNED) {
      Object size = Reflection.get(assigner, "size");
      return new WindowFacts(size, size, Reflection.get(assigner, "globalOffset"), lateness);
    }
    return null;
  }

  public Map<String, Long> describe() {
    return Map.of("size", size, "slide", slide, "offset", offset);
  }
}
