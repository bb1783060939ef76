package dev.erebus.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.erebus.internal.flink.Maker;
import dev.erebus.internal.flink.WindowFacts;
import dev.erebus.internal.flink.WindowParts;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.api.windowing.evictors.Evictor;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** Windows with an evictor. Late tuples are known only if they tumble or slide in event time. */
public final class WatchedEvictingWindow<I, O> extends OneInputDelegate<I, O> {
  private static final long serialVersionUID = 1L;

  private final @Nullable WindowFacts windows;
  private final transient Watch watch;
  private transient @Nullable Census census;
  private final transient WindowTaps taps;
  private final transient KeySamples samples;
  private transient long watermark = Long.MIN_VALUE;

  public WatchedEvictingWindow(
      Maker<O> maker, Watch watch, @Nullable WindowFacts windows, OutputTag<?> lateTag) {
    super(maker, watch, true);
    this.watch = watch;
    this.windows = windows;
    taps = new WindowTaps(recorder, watch, lateTag);
    samples = new KeySamples(maker, recorder, watch.sides(), this::getCurrentKey);
  }

  @Override
  public void open() throws Exception {
    super.open();
    recorder.guarded(this::observe);
  }

  private void observe() {
    PassedOver passedOver = new PassedOver(recorder, watch, tracer, this::getCurrentKey);
    census = Census.start(recorder, operator);
    ObservedTrigger.install(operator, recorder, watch, census);
    tracer.start(operator, passedOver);
    WindowParts.<Evictor<Object, Window>>standIn(
        operator,
        "evictor",
        own -> new ObservedEvictor(own, passedOver, tracer, requireNonNull(outputs)));
  }

  @Override
  void finished() {
    if (census != null) {
      census.inputEnded();
    }
  }

  @Override
  public void processElement(StreamRecord<I> element) throws Exception {
    long timestamp = element.getTimestamp();
    arrived(0, element);
    if (windows != null) {
      recordIfLate(windows, element.getValue(), timestamp);
    }
    samples.arrived(element.getValue(), timestamp);
    input.processElement(element);
  }

  private void recordIfLate(WindowFacts windows, I tuple, long timestamp) {
    long due = watermark - windows.lateness;
    if (watermark != Long.MIN_VALUE && due <= watermark && timestamp <= due) {
      long lastEnd =
          TimeWindow.getWindowStartWithOffset(timestamp, windows.offset, windows.slide)
              + windows.size
              - 1;
      long firstEnd = lastEnd - Math.max(0, lastEnd - timestamp) / windows.slide * windows.slide;
      if (firstEnd <= due) {
        taps.late(getCurrentKey(), tuple, timestamp, watermark, lastEnd > due);
      }
    }
  }

  @Override
  public void gave(int bit, Object tuple, long timestamp) {
    samples.gave(bit, tuple, timestamp);
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    super.processWatermark(mark);
    watermark = mark.getTimestamp();
  }
}
