package dev.erebus.internal.channel;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a file's record in Kafka says of it. The format is in rust-core/engine/FORMATS.md. */
final class Manifest {
  private static final byte INLINE = 1;
  private static final byte CHUNKED = 2;
  private static final int CHUNKED_BYTES = 1 + Integer.BYTES * 2 + Long.BYTES;
  private static final int MAX_CHUNKS = 1 << 20;

  final int chunkBytes;

  /** How many chunks hold the content, or zero if the content is in the record itself. */
  final int chunks;

  /** The offset of the last chunk, or else of the record itself. */
  final long offset;

  Manifest(int chunkBytes, int chunks, long offset) {
    this.chunkBytes = chunkBytes;
    this.chunks = chunks;
    this.offset = offset;
  }

  /** Reads a record's value. Null for a tombstone, and for a record that is not ours. */
  static @Nullable Manifest of(long offset, byte[] value) {
    if (value != null && value.length > 0 && value[0] == INLINE) {
      return new Manifest(0, 0, offset);
    }
    if (value == null || value.length < CHUNKED_BYTES || value[0] != CHUNKED) {
      return null;
    }
    ByteBuffer fields = ByteBuffer.wrap(value, 1, value.length - 1);
    Manifest read = new Manifest(fields.getInt(), fields.getInt(), fields.getLong());
    boolean isSound = read.chunkBytes > 0 && read.chunks > 0 && read.chunks <= MAX_CHUNKS;
    return isSound ? read : null;
  }

  static byte[] inline(byte[] content) {
    return ByteBuffer.allocate(1 + content.length).put(INLINE).put(content).array();
  }

  byte[] encode() {
    ByteBuffer fields = ByteBuffer.allocate(CHUNKED_BYTES).put(CHUNKED);
    return fields.putInt(chunkBytes).putInt(chunks).putLong(offset).array();
  }

  /** A second attempt at a file has the same keys, so compaction removes what the first left. */
  static String chunkKey(String path, int chunkBytes, int number) {
    return path + "#" + chunkBytes + "#" + number;
  }

  List<String> chunkKeys(String path) {
    List<String> keys = new ArrayList<>();
    for (int number = 0; number < chunks; number++) {
      keys.add(chunkKey(path, chunkBytes, number));
    }
    return keys;
  }
}
