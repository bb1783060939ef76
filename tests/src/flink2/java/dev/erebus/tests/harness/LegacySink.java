package dev.erebus.tests.harness;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A SinkFunction, whose package differs between Flink 1.20 and 2.x. */
@SuppressWarnings("deprecation")
public final class LegacySink<T>
    implements org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction<T> {
  private static final long serialVersionUID = 1L;

  private final Shared<Queue<String>> lines = new Shared<>(new ConcurrentLinkedQueue<>());

  /** Returns its tuples as text, as they arrive. */
  public static <T> Queue<String> add(DataStream<T> results, String name) {
    LegacySink<T> sink = new LegacySink<>();
    results.addSink(sink).name(name);
    return sink.lines.get();
  }

  @Override
  public void invoke(T tuple, Context context) {
    lines.get().add(String.valueOf(tuple));
  }
}
