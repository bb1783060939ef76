package dev.erebus.internal.flink;

import dev.erebus.internal.runtime.Histogram;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.streaming.api.operators.CountingOutput;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.WatermarkGaugeExposingOutput;

/** Counts the timestamps that a legacy source gives, since that has no assigner to count at. */
final class StampCounter<O> extends CountingOutput<O> {
  private final Output<StreamRecord<O>> next;
  private final Histogram timestamps;

  StampCounter(Output<StreamRecord<O>> next, Histogram timestamps) {
    super((WatermarkGaugeExposingOutput<StreamRecord<O>>) next, new SimpleCounter());
    this.next = next;
    this.timestamps = timestamps;
  }

  @Override
  public void collect(StreamRecord<O> record) {
    timestamps.add(record.getTimestamp());
    next.collect(record);
  }
}
