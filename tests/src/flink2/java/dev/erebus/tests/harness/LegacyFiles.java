package dev.erebus.tests.harness;

import java.nio.file.Path;
import org.apache.flink.api.common.serialization.SimpleStringEncoder;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;

/** A StreamingFileSink, whose package differs between Flink 1.20 and 2.x. */
@SuppressWarnings("deprecation")
public final class LegacyFiles {
  private LegacyFiles() {}

  /** The sink Files. */
  public static <T> void add(DataStream<T> results, Path folder, boolean rollsOnCheckpoints) {
    var builder =
        org.apache.flink.streaming.api.functions.sink.filesystem.legacy.StreamingFileSink
            .forRowFormat(
                new org.apache.flink.core.fs.Path(folder.toUri()), new SimpleStringEncoder<T>());
    if (rollsOnCheckpoints) {
      builder.withRollingPolicy(OnCheckpointRollingPolicy.build());
    }
    results.addSink(builder.build()).name("Files");
  }
}
