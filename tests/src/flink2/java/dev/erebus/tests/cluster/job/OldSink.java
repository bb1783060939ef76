package dev.erebus.tests.cluster.job;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;

/** A SinkFunction, whose package differs between Flink 1.20 and 2.x. */
@SuppressWarnings("deprecation")
interface OldSink<T> extends org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction<T> {
  void take(T tuple);

  @Override
  default void invoke(T tuple, Context context) {
    take(tuple);
  }

  default DataStreamSink<T> addTo(DataStream<T> stream) {
    return stream.addSink(this);
  }
}
