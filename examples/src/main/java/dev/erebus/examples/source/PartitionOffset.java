package dev.erebus.examples.source;

import java.nio.ByteBuffer;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A split of {@link Partitions}: one of them, after so many records. */
final class PartitionOffset implements SourceSplit {
  final int partition;
  int offset;

  PartitionOffset(int partition, int offset) {
    this.partition = partition;
    this.offset = offset;
  }

  @Override
  public String splitId() {
    return "partition-" + partition;
  }

  static final class Serializer implements SimpleVersionedSerializer<PartitionOffset> {
    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public byte[] serialize(PartitionOffset split) {
      return ByteBuffer.allocate(2 * Integer.BYTES)
          .putInt(split.partition)
          .putInt(split.offset)
          .array();
    }

    @Override
    public PartitionOffset deserialize(int version, byte[] bytes) {
      ByteBuffer fields = ByteBuffer.wrap(bytes);
      return new PartitionOffset(fields.getInt(), fields.getInt());
    }
  }
}
