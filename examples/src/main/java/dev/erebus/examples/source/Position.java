package dev.erebus.examples.source;

import java.nio.ByteBuffer;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The one split of a {@link FeedSource}: the rest of the feed, after so many records. */
final class Position implements SourceSplit {
  static final Position START = new Position(0);

  final long recordsEmitted;

  Position(long recordsEmitted) {
    this.recordsEmitted = recordsEmitted;
  }

  @Override
  public String splitId() {
    return "feed";
  }

  static final class Serializer implements SimpleVersionedSerializer<Position> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(Position position) {
      return ByteBuffer.allocate(Long.BYTES).putLong(position.recordsEmitted).array();
    }

    @Override
    public Position deserialize(int version, byte[] bytes) {
      return new Position(ByteBuffer.wrap(bytes).getLong());
    }
  }
}
