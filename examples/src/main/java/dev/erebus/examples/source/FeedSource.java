package dev.erebus.examples.source;

import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Emits a {@link Feed} from one subtask. Watermarks depend on the records alone, never on the wall
 * clock, so nothing is late and every run gives the same results.
 */
public final class FeedSource<T> implements Source<T, Position, Boolean> {
  public static final double UNTHROTTLED = Double.POSITIVE_INFINITY;

  private static final long serialVersionUID = 1L;

  private final Feed<T> feed;
  private final double recordsPerSecond;

  public FeedSource(Feed<T> feed, double recordsPerSecond) {
    this.feed = feed;
    this.recordsPerSecond = recordsPerSecond;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<T, Position> createReader(SourceReaderContext context) {
    return new FeedReader<>(feed, new Throttle(recordsPerSecond, System::nanoTime));
  }

  @Override
  public SplitEnumerator<Position, Boolean> createEnumerator(
      SplitEnumeratorContext<Position> context) {
    return new SingleSplitEnumerator(context, false);
  }

  @Override
  public SplitEnumerator<Position, Boolean> restoreEnumerator(
      SplitEnumeratorContext<Position> context, Boolean assigned) {
    return new SingleSplitEnumerator(context, assigned);
  }

  @Override
  public SimpleVersionedSerializer<Position> getSplitSerializer() {
    return new Position.Serializer();
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new SingleSplitEnumerator.StateSerializer();
  }
}
