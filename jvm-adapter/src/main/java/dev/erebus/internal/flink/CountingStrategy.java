package dev.erebus.internal.flink;

import dev.erebus.internal.runtime.Histogram;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.TimestampAssignerSupplier;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;

/** A job's watermark strategy, counting the timestamps that it assigns. */
final class CountingStrategy<T> implements WatermarkStrategy<T> {
  private static final long serialVersionUID = 1L;

  // It is made on the TaskManager, and never serialised.
  final transient Histogram timestamps = new Histogram();

  private final WatermarkStrategy<T> original;
  private transient volatile WatermarkGenerator<T> latestGenerator;

  CountingStrategy(WatermarkStrategy<T> original) {
    this.original = original;
  }

  @Override
  public TimestampAssigner<T> createTimestampAssigner(TimestampAssignerSupplier.Context context) {
    TimestampAssigner<T> assigner = original.createTimestampAssigner(context);
    return (tuple, previous) -> {
      long timestamp = assigner.extractTimestamp(tuple, previous);
      timestamps.add(timestamp);
      return timestamp;
    };
  }

  @Override
  public WatermarkGenerator<T> createWatermarkGenerator(
      WatermarkGeneratorSupplier.Context context) {
    WatermarkGenerator<T> generator = original.createWatermarkGenerator(context);
    latestGenerator = generator;
    return generator;
  }

  @Override
  public WatermarkAlignmentParams getAlignmentParameters() {
    return original.getAlignmentParameters();
  }

  /** Null unless its generator is Flink's, with or without idleness. */
  Object outOfOrderness() {
    Object generator = latestGenerator;
    boolean isWrapped = Reflection.isFlinks(generator, "WatermarksWithIdleness");
    return Reflection.path(
        isWrapped ? Reflection.get(generator, "watermarks") : generator, "outOfOrdernessMillis");
  }
}
