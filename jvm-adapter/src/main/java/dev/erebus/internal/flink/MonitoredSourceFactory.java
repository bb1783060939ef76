package dev.erebus.internal.flink;

import dev.erebus.internal.runtime.Run;
import dev.erebus.internal.runtime.Watch;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.operators.SourceOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** A copy of a source's factory that also monitors what it makes. */
final class MonitoredSourceFactory<O> extends SourceOperatorFactory<O> {
  private static final long serialVersionUID = 1L;

  private final Watch watch;

  @SuppressWarnings("unchecked")
  MonitoredSourceFactory(StreamOperatorFactory<O> original, Watch watch) {
    super(
        (Source<O, ?, ?>) Reflection.get(original, "source"),
        (WatermarkStrategy<O>) Reflection.get(original, "watermarkStrategy"),
        (Boolean) Reflection.get(original, "emitProgressiveWatermarks"),
        (Integer) Reflection.get(original, "numCoordinatorWorkerThread"));
    this.watch = watch;
    setCoordinatorListeningID((String) Reflection.get(original, "coordinatorListeningID"));
    setChainingStrategy(original.getChainingStrategy());
  }

  @Override
  public <T extends StreamOperator<O>> T createStreamOperator(
      StreamOperatorParameters<O> parameters) {
    Run.receivePlan(watch, parameters.getContainingTask().getJobConfiguration());
    T source = super.createStreamOperator(parameters);
    TaskEnd.follow(
        watch,
        parameters.getContainingTask(),
        () ->
            new Vitals(
                new ChainedOperator(watch, this, source, source, parameters.getOutput()),
                parameters,
                null,
                null));
    return source;
  }
}
