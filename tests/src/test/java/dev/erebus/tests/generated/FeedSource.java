package dev.erebus.tests.generated;

import dev.erebus.tests.generated.Step.Give;
import dev.erebus.tests.generated.Step.Mark;
import dev.erebus.tests.harness.Shared;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Gives Flink what a {@link Feed} is handed. One that rewinds keeps its position in checkpoints, as
 * Kafka's source does. One that does not keeps nothing, as one that reads a socket.
 */
final class FeedSource
    implements org.apache.flink.api.connector.source.Source<
        Item, FeedSource.Position, FeedSource.Position> {
  private static final long serialVersionUID = 1L;

  /** Gives a watermark. It is handed in, so that a source with none has no code that could. */
  interface Marker extends Serializable {
    void mark(ReaderOutput<Item> output, long watermark);
  }

  record Position(int steps) implements SourceSplit {
    @Override
    public String splitId() {
      return "feed";
    }
  }

  private final Shared<Feed> feed;
  private final boolean rewinds;
  private final Marker marker;

  FeedSource(Feed feed, boolean rewinds, Marker marker) {
    this.feed = new Shared<>(feed);
    this.rewinds = rewinds;
    this.marker = marker;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Item, Position> createReader(SourceReaderContext context) {
    return new Reader();
  }

  @Override
  public SplitEnumerator<Position, Position> createEnumerator(
      SplitEnumeratorContext<Position> context) {
    return new NoSplits();
  }

  @Override
  public SplitEnumerator<Position, Position> restoreEnumerator(
      SplitEnumeratorContext<Position> context, Position unused) {
    return new NoSplits();
  }

  @Override
  public SimpleVersionedSerializer<Position> getSplitSerializer() {
    return new PositionSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Position> getEnumeratorCheckpointSerializer() {
    return new PositionSerializer();
  }

  private final class Reader implements SourceReader<Item, Position> {
    @Override
    public InputStatus pollNext(ReaderOutput<Item> output) {
      Step step = feed.get().next();
      if (step == null) {
        return InputStatus.NOTHING_AVAILABLE;
      } else if (step instanceof Give give) {
        emit(give.tuple(), output);
      } else if (step instanceof Mark mark) {
        if (mark.isEnd()) {
          return InputStatus.END_OF_INPUT;
        }
        marker.mark(output, mark.watermark());
      } else {
        throw new IllegalStateException("a scripted failure");
      }
      return InputStatus.MORE_AVAILABLE;
    }

    private void emit(Stamped tuple, ReaderOutput<Item> output) {
      Row row = tuple.row();
      Item item = new Item(row.id(), row.key(), row.amount(), row.tag(), row.time());
      if (tuple.timestamp() == Long.MIN_VALUE) {
        output.collect(item);
      } else {
        output.collect(item, tuple.timestamp());
      }
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
      return feed.get().available();
    }

    @Override
    public List<Position> snapshotState(long checkpoint) {
      return rewinds ? List.of(new Position(feed.get().position())) : List.of();
    }

    /** There is nothing to seek: the script itself repeats what came after the checkpoint. */
    @Override
    public void addSplits(List<Position> restored) {}

    @Override
    public void start() {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {}
  }

  private static final class NoSplits implements SplitEnumerator<Position, Position> {
    @Override
    public Position snapshotState(long checkpoint) {
      return new Position(0);
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, String host) {}

    @Override
    public void addSplitsBack(List<Position> splits, int subtask) {}

    @Override
    public void addReader(int subtask) {}

    @Override
    public void close() {}
  }

  private static final class PositionSerializer implements SimpleVersionedSerializer<Position> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Position position) {
      return ByteBuffer.allocate(Integer.BYTES).putInt(position.steps()).array();
    }

    @Override
    public Position deserialize(int version, byte[] bytes) {
      return new Position(ByteBuffer.wrap(bytes).getInt());
    }
  }
}
